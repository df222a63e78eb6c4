"""An ONNX graph to a plan, on TensorRT 8.6 to 11 and on TensorRT-RTX.

As a program it reads the graph from standard input; see `build_in_child`.
"""

import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from uw_depth_ros.atomic import replacing
from uw_depth_ros.backends.tensorrt_library import TensorRt, load_tensorrt
from uw_depth_ros.errors import GpuError, exit_status


def build_plan(tensorrt: TensorRt, graph: bytes, precision: str, timing_file: Path) -> bytes:
    """`timing_file` keeps the kernels' measured speeds, which makes later builds on this GPU much faster."""
    trt = tensorrt.module
    try:
        builder = trt.Builder(tensorrt.logger)
    except (TypeError, RuntimeError) as error:  # how pybind11 reports that the builder came back null
        raise tensorrt.failure("cannot start, and needs a GPU with a working driver") from error
    config, flags = builder.create_builder_config(), trt.NetworkDefinitionCreationFlag
    strongly_typed = hasattr(flags, "STRONGLY_TYPED")
    network = builder.create_network(1 << int(flags.STRONGLY_TYPED if strongly_typed else flags.EXPLICIT_BATCH))
    parser = trt.OnnxParser(network, tensorrt.logger)
    if not strongly_typed:
        # 8.6 chooses each layer's precision itself. Its own normalisation layer sums in fp32, and needs no plugin.
        parser.set_flag(trt.OnnxParserFlag.NATIVE_INSTANCENORM)
        if precision == "fp16":
            config.set_flag(trt.BuilderFlag.FP16)
    elif precision == "fp16":
        graph = _half_precision(graph)
    if not parser.parse(graph):
        errors = "; ".join(str(parser.get_error(index)) for index in range(parser.num_errors))
        raise GpuError(f"{tensorrt.version} cannot parse the model: {errors}")

    # TensorRT-RTX times no kernels when it builds, and has deprecated the cache.
    timings = None if tensorrt.is_rtx else _attach_timings(config, timing_file)
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise tensorrt.failure("cannot build the engine")
    if timings is not None:
        with replacing(timing_file) as scratch:
            scratch.write_bytes(timings.serialize())
    return bytes(plan)


def build_in_child(graph: bytes, precision: str, timing_file: Path, cancel: threading.Event) -> bytes:
    """A build takes minutes, cannot be interrupted and keeps much of its memory, so it gets a process of its own."""
    with tempfile.NamedTemporaryFile() as plan, tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as log:
        source.write(graph)
        source.seek(0)
        command = [sys.executable, "-m", __name__, precision, str(timing_file), plan.name]
        with subprocess.Popen(command, stdin=source, stdout=log, stderr=log, start_new_session=True) as child:
            try:
                while child.poll() is None:
                    if cancel.wait(0.05):
                        raise GpuError("the build was cancelled")
            finally:
                child.kill()
        if child.returncode:
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            killed = f"the builder was killed by signal {-child.returncode}; memory may have run out"
            raise GpuError(last_words if child.returncode > 0 else killed)
        return plan.read()


def _half_precision(graph: bytes) -> bytes:
    try:
        from uw_depth_ros.backends.half_precision import to_half_precision
    except ImportError as error:
        raise GpuError(f"an fp16 engine needs the package {error.name}: run scripts/setup --tensorrt") from error
    return to_half_precision(graph)


def _attach_timings(config: Any, timing_file: Path) -> Any:
    for saved in (timing_file.read_bytes() if timing_file.exists() else b"", b""):
        timings = config.create_timing_cache(saved)
        if timings is not None and config.set_timing_cache(timings, False):
            return timings
    return None


def _build_from_standard_input(precision: str, timing_file: str, plan_file: str) -> None:
    Path(plan_file).write_bytes(build_plan(load_tensorrt(), sys.stdin.buffer.read(), precision, Path(timing_file)))


if __name__ == "__main__":
    sys.exit(exit_status("builder", lambda: _build_from_standard_input(*sys.argv[1:])))
