"""From a backend's name to a backend."""

from pathlib import Path

from uw_depth_ros.backends import BACKENDS
from uw_depth_ros.backends.interface import Backend
from uw_depth_ros.backends.model_file import Model
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.errors import InputError


def open_backend(model: str | Path, name: str, threads: int, kind: str, outputs: set[str]) -> tuple[Model, Backend]:
    if name not in BACKENDS:
        raise InputError(f"backend must be one of {', '.join(BACKENDS)}, not {name!r}")
    cpu = OnnxRuntimeBackend(model, threads)
    cpu.model.require(kind, outputs)
    return cpu.model, cpu
