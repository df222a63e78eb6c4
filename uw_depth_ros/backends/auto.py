"""The default backend: the CPU at once, the GPU when its engine is ready, and the CPU again if the GPU fails."""

import atexit
import logging
import threading

from uw_depth_ros.backends.interface import Backend, Status, Tensors
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.verified_engine import open_engine
from uw_depth_ros.errors import GpuError, NoGpuError, one_line

_log = logging.getLogger(__name__)
_CLOSE_WITHIN_S = 1.0


class AutoBackend:
    """A thread of its own opens and closes the engine, so that neither ever holds up a frame."""

    def __init__(self, cpu: OnnxRuntimeBackend, precision: str) -> None:
        self._cpu, self._precision = cpu, precision
        self._engine: Backend | None = None
        self._done = threading.Event()
        self.status = Status(cpu.status.name, "looking for a GPU")
        self._thread = threading.Thread(target=self._keep_engine, name="engine", daemon=True)
        atexit.register(self.close)
        self._thread.start()

    def run(self, inputs: Tensors) -> Tensors:
        if engine := self._engine:
            try:
                return engine.run(inputs)
            except GpuError as error:
                # For good: CUDA's errors stick to the context, and depth must not flap between two backends.
                self._engine = None
                self._on_cpu(f"the GPU failed: {one_line(error)}", degraded=True)
                self._done.set()
        return self._cpu.run(inputs)

    def close(self) -> None:
        self._engine = None
        self._done.set()
        self._thread.join(_CLOSE_WITHIN_S)

    def _keep_engine(self) -> None:
        try:
            engine = open_engine(self._cpu, self._precision, self._on_cpu, self._done)
        except NoGpuError as error:
            self._on_cpu(one_line(error))
        except (GpuError, OSError) as error:
            self._on_cpu(f"no engine: {one_line(error)}", degraded=True)
        except Exception as error:
            self._on_cpu(f"no engine: {error!r}", degraded=True)
            raise  # a bug, whose traceback the thread prints
        else:
            self.status = engine.status
            _log.info("%s: switched to the GPU: %s", self._cpu.model.path.name, engine.status.detail)
            self._engine = engine
            self._done.wait()
            self._engine = None
            engine.close()
        finally:
            atexit.unregister(self.close)

    def _on_cpu(self, detail: str, degraded: bool = False) -> None:
        if not self._done.is_set():
            self.status = Status(self._cpu.status.name, detail, degraded)
            level = logging.WARNING if degraded else logging.INFO
            _log.log(level, "%s: running on the CPU: %s", self._cpu.model.path.name, detail)
