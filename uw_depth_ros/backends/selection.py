"""From a backend's name to a backend."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from uw_depth_ros.backends import BACKENDS, PRECISIONS
from uw_depth_ros.backends.auto import AutoBackend
from uw_depth_ros.backends.interface import Backend
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.verified_engine import open_engine
from uw_depth_ros.errors import InputError

Runner = TypeVar("Runner", bound="ModelRunner")


class ModelRunner:
    """A model of a given kind on a chosen backend. Closing it, or leaving its `with` block, frees the GPU."""

    def __init__(
        self,
        model: str | Path,
        backend: str,
        threads: int,
        precision: str,
        kind: str,
        inputs: Sequence[set[str]],
        outputs: set[str],
    ) -> None:
        cpu = OnnxRuntimeBackend(model, threads)
        cpu.model.require(kind, inputs, outputs)
        self.model, self.backend = cpu.model, select_backend(backend, cpu, precision)

    def close(self) -> None:
        self.backend.close()

    def __enter__(self: Runner) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def select_backend(name: str, cpu: OnnxRuntimeBackend, precision: str) -> Backend:
    """Every backend starts from the CPU's, which has read the model and is what an engine must agree with."""
    for setting, value, choices in (("backend", name, BACKENDS), ("precision", precision, PRECISIONS)):
        if value not in choices:
            raise InputError(f"{setting} must be one of {', '.join(choices)}, not {value!r}")
    if name == "tensorrt":
        return open_engine(cpu, precision, logging.getLogger(__name__).info, threading.Event())
    return AutoBackend(cpu, precision) if name == "auto" else cpu
