"""From a model to an engine that has been seen to agree with the CPU."""

import threading
from contextlib import ExitStack

import numpy as np

from uw_depth_ros.backends.engine_cache import CachedEngine, Report
from uw_depth_ros.backends.gpu import load_gpu
from uw_depth_ros.backends.interface import Tensors
from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.tensorrt_library import load_tensorrt
from uw_depth_ros.backends.tensorrt_runtime import StalePlanError, TensorRtBackend
from uw_depth_ros.errors import GpuError

MAX_MEDIAN_DIFFERENCE = 0.01
MAX_WORST_DIFFERENCE = 0.1


def open_engine(cpu: OnnxRuntimeBackend, precision: str, report: Report, cancel: threading.Event) -> TensorRtBackend:
    gpu, tensorrt = load_gpu(), load_tensorrt()
    entry = CachedEngine(cpu.model, precision)
    plan = entry.plan(report, cancel)
    report(f"loading the engine {entry.path}")
    try:
        engine = TensorRtBackend(tensorrt, gpu, plan, precision)
    except StalePlanError:
        engine = TensorRtBackend(tensorrt, gpu, entry.plan(report, cancel, refused=plan), precision)
    with ExitStack() as on_failure:
        on_failure.callback(engine.close)
        report("checking the engine against the CPU")
        probe = probe_inputs(cpu.model.input_shapes)
        median, worst = difference(engine.run(probe), cpu.run(probe))
        if not (median <= MAX_MEDIAN_DIFFERENCE and worst <= MAX_WORST_DIFFERENCE):
            advice = "try precision fp32" if precision == "fp16" else f"delete {entry.path} to rebuild it"
            raise GpuError(f"the engine differs from the CPU by {median:.1%}, and {worst:.1%} at worst: {advice}")
        on_failure.pop_all()
    return engine


def difference(outputs: Tensors, reference: Tensors) -> tuple[float, float]:
    """The median and the largest difference, in the output where each is largest.

    Depth is compared with itself, and a picture with its full range.
    """
    errors = []
    for name, expected in reference.items():
        scale = 255 if expected.dtype == np.uint8 else np.maximum(np.abs(expected), 0.1)
        errors.append(np.abs(outputs[name].astype(np.float32) - expected) / scale)
    return float(np.max([np.median(error) for error in errors])), float(np.max([error.max() for error in errors]))
