"""One run of a recipe: its folder, its devices and its logs."""

import logging
import os
import warnings
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

import cv2
import torch
import yaml
from lightning_fabric import Fabric
from lightning_fabric.strategies import DDPStrategy

from uw_depth_ros.atomic import replacing
from uw_depth_ros.errors import InputError

_PRECISIONS = ("auto", "32-true", "bf16-mixed", "16-mixed")


@dataclass
class Machine:
    """Where a run computes. These may change when it resumes."""

    accelerator: str = "auto"
    precision: str = "auto"
    threads: int = 0
    """CPU threads; 0 takes torch's default."""
    workers: int = 0
    """Processes that make batches; 0 makes them between steps."""

    def __post_init__(self) -> None:
        if self.accelerator not in ("auto", "cpu", "cuda"):
            raise InputError(f"machine.accelerator must be auto, cpu or cuda, not {self.accelerator}")
        if self.accelerator == "cuda" and not torch.cuda.is_available():
            raise InputError("this recipe asks for CUDA, but torch finds no GPU: pass machine.accelerator=cpu")
        if self.precision not in _PRECISIONS:
            raise InputError(f"machine.precision must be one of {', '.join(_PRECISIONS)}, not {self.precision}")
        if min(self.threads, self.workers) < 0:
            raise InputError("machine.threads and machine.workers cannot be negative")


@dataclass
class JobSettings:
    """What every recipe has."""

    seed: int = 0
    machine: Machine = field(default_factory=Machine)

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise InputError("seed cannot be negative")


@dataclass(frozen=True)
class Run:
    recipe: str
    out: Path
    settings: JobSettings
    fabric: Fabric

    @classmethod
    def start(cls, recipe: str, settings: JobSettings, out: Path) -> "Run":
        run = cls(recipe, out, settings, _launch(settings.machine))
        run._refuse_another_runs_folder()
        torch.manual_seed(settings.seed)
        return run

    @property
    def is_main(self) -> bool:
        return self.fabric.is_global_zero

    def claim_folder(self) -> None:
        """Record the settings. Called once the inputs have been read, so that a typing error claims nothing."""
        if self.is_main:
            with replacing(self.out / "settings.yaml") as scratch:
                scratch.write_text(yaml.safe_dump(asdict(self.settings), sort_keys=False), encoding="utf-8")

    def _refuse_another_runs_folder(self) -> None:
        record = self.out / "settings.yaml"
        if not record.exists():
            return
        now = dict(_flatten(asdict(self.settings)))
        for key, before in _flatten(yaml.safe_load(record.read_bytes())):
            may_change = (
                key.startswith("machine.") or key.endswith("_every") or key in ("loop.steps", "count", "engine")
            )
            if not may_change and now.get(key) != before:
                raise InputError(
                    f"{self.out} holds a run with {key}={before}, not {now.get(key)}: "
                    "pass the same settings to resume it, or choose another --out"
                )


def _flatten(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _launch(machine: Machine) -> Fabric:
    """One device, or as many as torchrun has started processes."""
    logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning_fabric")
    cv2.setNumThreads(1)
    if machine.threads:
        torch.set_num_threads(machine.threads)
    cuda = machine.accelerator != "cpu" and torch.cuda.is_available()
    torch.backends.cudnn.benchmark = cuda
    processes, local = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    precision: Any = _fastest_precision(cuda) if machine.precision == "auto" else machine.precision
    fabric = Fabric(
        accelerator="cuda" if cuda else "cpu",
        # The others wait while the main process fills a cache, which can take hours.
        strategy=DDPStrategy(timeout=timedelta(hours=12)) if processes > 1 else "auto",
        devices=local,
        num_nodes=processes // local,
        precision=precision,
    )
    fabric.launch()
    return fabric


def _fastest_precision(cuda: bool) -> str:
    if cuda:
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "16-mixed"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"
