"""Whichever TensorRT is installed, with a logger that keeps its errors for our messages."""

from collections import deque
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from uw_depth_ros.errors import GpuError, NoGpuError


class TensorRt:
    def __init__(self, module: Any) -> None:
        self.module = module
        self.version = f"{module.__name__} {module.__version__}"
        self.is_rtx = module.__name__ == "tensorrt_rtx"
        self._errors = errors = deque[str](maxlen=4)

        class Logger(module.ILogger):
            def __init__(self) -> None:
                module.ILogger.__init__(self)

            def log(self, severity: Any, text: str) -> None:
                if int(severity) <= int(module.ILogger.Severity.ERROR):
                    errors.append(text)

        self.logger = Logger()

    def failure(self, what: str) -> GpuError:
        """TensorRT's calls return None or False, and give the reason only to the logger."""
        reasons = "; ".join(self._errors) or "it gave no reason"
        self._errors.clear()
        return GpuError(f"{self.version} {what}: {reasons}")


@cache  # TensorRT keeps the first logger that it is given for the life of the process
def load_tensorrt() -> TensorRt:
    name = next(filter(find_spec, ("tensorrt", "tensorrt_rtx")), None)
    if name is None:
        raise NoGpuError("neither tensorrt nor tensorrt_rtx is installed")
    try:
        return TensorRt(import_module(name))
    except (ImportError, OSError) as error:
        raise GpuError(f"{name} is installed but does not load: {error}") from error
