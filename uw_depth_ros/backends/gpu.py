"""The GPU, through pycuda."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from uw_depth_ros.errors import GpuError, NoGpuError


class Gpu:
    """The first visible device. CUDA_VISIBLE_DEVICES chooses among several."""

    def __init__(self) -> None:
        try:
            from pycuda import driver
        except ImportError as error:
            raise NoGpuError(f"pycuda does not load: {error}") from error
        self.cuda: Any = driver
        try:
            driver.init()
            device = driver.Device(0)
            self.name = "{} sm_{}{}".format(device.name(), *device.compute_capability())
            # The primary context, because TensorRT works through the CUDA runtime, which uses that one.
            self._context = device.retain_primary_context()
        except driver.Error as error:
            raise NoGpuError(f"CUDA finds no usable GPU: {error}") from error

    @contextmanager
    def current(self) -> Iterator[None]:
        """Make the context current on the calling thread. pycuda aborts if a thread ends with one still pushed."""
        try:
            self._context.push()
            try:
                yield
            finally:
                self._context.pop()
        except self.cuda.Error as error:
            raise GpuError(f"CUDA failed: {error}") from error


@cache  # every engine in the process shares it
def load_gpu() -> Gpu:
    return Gpu()
