"""Built plans, kept on disk. A plan is valid only for the model, TensorRT, GPU and precision that made it."""

import fcntl
import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from uw_depth_ros.atomic import replacing
from uw_depth_ros.backends.gpu import load_gpu
from uw_depth_ros.backends.model_file import Model
from uw_depth_ros.backends.tensorrt_builder import build_in_child
from uw_depth_ros.backends.tensorrt_library import load_tensorrt
from uw_depth_ros.errors import GpuError

FORMAT_VERSION = 1
Report = Callable[[str], None]


class CachedEngine:
    """One entry: a line of JSON with its key and the plan's checksum, then the plan."""

    def __init__(self, model: Model, precision: str) -> None:
        self._model, self._precision = model, precision
        tensorrt = load_tensorrt()
        # TensorRT-RTX compiles for the GPU only when it loads a plan, so its plans suit every GPU that it supports.
        machine = {"tensorrt": tensorrt.version, "gpu": "any" if tensorrt.is_rtx else load_gpu().name}
        self._key = {"format_version": FORMAT_VERSION, "model": model.sha256, "precision": precision, **machine}
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "uw_depth_ros"
        self.path = folder / f"{_digest(self._key)}.{precision}.engine"
        self._timing_file = folder / f"{_digest(machine)}.timing"

    def plan(self, report: Report, cancel: threading.Event, refused: bytes | None = None) -> bytes:
        """The cached plan, built first if it is missing, damaged, or the one that was `refused`."""
        plan = self._read()
        if plan is None or plan == refused:
            with self._locked(report, cancel):
                plan = self._read()  # another process may have built it meanwhile
                if plan is None or plan == refused:
                    why = "the cached one is stale or damaged" if self.path.exists() else "this can take minutes"
                    report(f"building the {self._precision} engine for {self._model.path.name}: {why}")
                    plan = build_in_child(self._model.graph, self._precision, self._timing_file, cancel)
                    with replacing(self.path) as scratch:
                        scratch.write_bytes(self._header(plan) + b"\n" + plan)
        return plan

    def _read(self) -> bytes | None:
        header, _, plan = self.path.read_bytes().partition(b"\n") if self.path.exists() else (b"", b"", b"")
        return plan if header == self._header(plan) else None

    def _header(self, plan: bytes) -> bytes:
        return json.dumps(self._key | {"plan_sha256": hashlib.sha256(plan).hexdigest()}).encode()

    @contextmanager
    def _locked(self, report: Report, cancel: threading.Event) -> Iterator[None]:
        """One build at a time for each GPU: two would spoil each other's timings. A killed holder's lock lapses."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._timing_file.with_suffix(".lock").open("a") as lock:
            for attempt in count():
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    if not attempt:
                        report("waiting for another process's engine build")
                if cancel.wait(0.2):
                    raise GpuError("the build was cancelled")
            yield


def export_plan(model: Model, precision: str, report: Report, out: Path | None = None) -> Path:
    """Fill the cache, where the node looks. `out` also gets the bare plan, for other tools."""
    entry = CachedEngine(model, precision)
    plan = entry.plan(report, threading.Event())
    if out:
        with replacing(out) as scratch:
            scratch.write_bytes(plan)
    return out or entry.path


def _digest(key: dict) -> str:
    return hashlib.sha256(json.dumps(key).encode()).hexdigest()[:24]
