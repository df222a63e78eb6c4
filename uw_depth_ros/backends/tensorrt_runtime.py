"""The GPU backend: a TensorRT plan, run through pycuda."""

import ctypes
import threading
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from uw_depth_ros.backends.gpu import Gpu
from uw_depth_ros.backends.interface import Status, Tensors
from uw_depth_ros.backends.tensorrt_library import TensorRt
from uw_depth_ros.errors import GpuError

_HUNG_AFTER_S = 2.0


class StalePlanError(GpuError):
    """TensorRT will not load this plan."""


@dataclass(frozen=True)
class _Buffer:
    pinned: np.ndarray
    device: Any


class TensorRtBackend:
    """The picture goes up as bytes, and the graph normalises it there."""

    def __init__(self, tensorrt: TensorRt, gpu: Gpu, plan: bytes, precision: str) -> None:
        self.status = Status("tensorrt", f"{precision} engine, {tensorrt.version}, {gpu.name}")
        self._tensorrt, self._gpu = tensorrt, gpu
        self._lock = threading.Lock()
        self._hung = False
        self._inputs: dict[str, _Buffer] = {}
        self._outputs: dict[str, _Buffer] = {}
        self._runtime: Any = None
        self._engine: Any = None
        self._execution: Any = None
        self._stream: Any = None
        try:
            with gpu.current():
                self._load(plan)
        except GpuError:
            self.close()
            raise

    def run(self, inputs: Tensors) -> Tensors:
        cuda = self._gpu.cuda
        with self._lock, self._gpu.current():
            if self._execution is None:
                raise GpuError("the engine is closed")
            for name, buffer in self._inputs.items():
                np.copyto(buffer.pinned, inputs[name])
                cuda.memcpy_htod_async(buffer.device, buffer.pinned, self._stream)
            if not self._execution.execute_async_v3(self._stream.handle):
                raise self._tensorrt.failure("cannot run the engine")
            for buffer in self._outputs.values():
                cuda.memcpy_dtoh_async(buffer.pinned, buffer.device, self._stream)
            self._wait()
            outputs = {name: buffer.pinned.copy() for name, buffer in self._outputs.items()}
        for name, values in outputs.items():
            if not np.isfinite(values).all():
                raise GpuError(f"the engine's output {name} is not finite")
        return outputs

    def close(self) -> None:
        """Free everything now, with the context current: the garbage collector might do it on any thread."""
        with self._lock:
            if self._hung:
                return
            buffers = [*self._inputs.values(), *self._outputs.values()]
            self._inputs, self._outputs = {}, {}
            try:
                with self._gpu.current():
                    self._execution = self._engine = self._runtime = self._stream = None  # in this order
                    for buffer in buffers:
                        buffer.device.free()
                        buffer.pinned.base.free()  # type: ignore[union-attr]
            except GpuError:
                pass  # a context that has failed frees nothing, and the driver takes it all back at exit

    def _load(self, plan: bytes) -> None:
        trt, cuda = self._tensorrt.module, self._gpu.cuda
        self._runtime = trt.Runtime(self._tensorrt.logger)
        self._engine = self._runtime.deserialize_cuda_engine(plan)
        if self._engine is None:
            raise StalePlanError(str(self._tensorrt.failure("cannot load the engine")))
        if self._tensorrt.is_rtx:  # launching the kernels one by one takes five times as long as running them
            config = self._engine.create_runtime_config()
            config.cuda_graph_strategy = trt.CudaGraphStrategy.WHOLE_GRAPH_CAPTURE
            self._execution = self._engine.create_execution_context(config)
        else:
            self._execution = self._engine.create_execution_context()
        if self._execution is None:
            raise self._tensorrt.failure("cannot prepare the engine")
        self._stream = cuda.Stream()
        # Not trt.nptype, which in 8.6 names NumPy types that no longer exist.
        dtypes = {trt.DataType.UINT8: np.uint8, trt.DataType.FLOAT: np.float32}
        for name in map(self._engine.get_tensor_name, range(self._engine.num_io_tensors)):
            dtype = dtypes.get(self._engine.get_tensor_dtype(name))
            if dtype is None:
                raise GpuError(f"the engine's tensor {name} is neither uint8 nor float32")
            pinned = cuda.pagelocked_empty(tuple(self._engine.get_tensor_shape(name)), dtype)
            side = self._inputs if self._engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT else self._outputs
            side[name] = _Buffer(pinned, cuda.mem_alloc(pinned.nbytes))
            if not self._execution.set_tensor_address(name, int(side[name].device)):
                raise self._tensorrt.failure(f"cannot bind the tensor {name}")

    def _wait(self) -> None:
        # Polled, since Stream.synchronize would never return from a GPU that hangs.
        deadline_s = time.monotonic() + _HUNG_AFTER_S
        while not self._stream.is_done():
            if time.monotonic() > deadline_s:
                # Freeing would wait for the GPU too, and pycuda holds the GIL meanwhile. So this
                # object is never freed, not even when the interpreter exits.
                self._hung = True
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
                raise GpuError(f"the GPU gave no answer in {_HUNG_AFTER_S:g} s")
            time.sleep(2e-5)
