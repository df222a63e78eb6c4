"""The runtime, the switch-over and the fall-back. Only the test marked `gpu` touches a real GPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from uw_depth_ros import DepthEstimator
from uw_depth_ros.backends import PRECISIONS
from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.selection import select_backend
from uw_depth_ros.backends.verified_engine import difference
from uw_depth_ros.errors import GpuError

from samples import SHIPPED_MODELS, relative_difference, wait_for


def check_engine_from_many_threads(model, precision):
    cpu = OnnxRuntimeBackend(model)
    probe = probe_inputs(cpu.model.input_shapes)
    frames = [probe | {"image": np.roll(probe["image"], 20 * shift, axis=1)} for shift in range(6)]
    engine = select_backend("tensorrt", cpu, precision)
    with ThreadPoolExecutor(3) as threads:
        for outputs, frame in zip(list(threads.map(engine.run, frames)), frames, strict=True):
            assert difference(outputs, cpu.run(frame))[0] < 0.01
        threads.submit(engine.close).result()
    with pytest.raises(GpuError, match="closed"):
        engine.run(probe)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_a_real_engine_agrees_with_the_cpu_from_any_thread(model, precision, monkeypatch):
    monkeypatch.undo()  # the user's cache, so that the benchmark after this builds nothing
    check_engine_from_many_threads(model, precision)


@pytest.mark.gpu
def test_auto_moves_to_a_real_gpu(estimator, rgb, monkeypatch):
    monkeypatch.undo()
    with DepthEstimator() as auto:
        wait_for(lambda: auto.backend.status.name == "tensorrt" or auto.backend.status.degraded, 400)
        assert relative_difference(auto.estimate(rgb).fine, estimator.estimate(rgb).fine) < 0.01
        assert auto.backend.status.name == "tensorrt"


@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_buffers_are_allocated_once_and_all_released(model):
    from pycuda import driver

    check_engine_from_many_threads(model, "fp16")
    assert (driver.live, driver.pushed(), len(driver.streams)) == ({}, 0, 1)


@pytest.mark.parametrize(
    ("fault", "cause"), [("gpu_lost", "launch failure"), ("gpu_hung", "no answer"), ("gain", "finite")]
)
def test_auto_runs_on_the_cpu_then_the_gpu_then_the_cpu_without_losing_a_frame(stand_in, estimator, rgb, fault, cause):
    on_cpu = estimator.estimate(rgb).fine
    (stand_in / "slow_build").touch()
    (stand_in / "gain").write_text("1.005")
    with DepthEstimator(precision="fp32") as auto:
        wait_for(lambda: "building" in auto.backend.status.detail)
        assert np.array_equal(auto.estimate(rgb).fine, on_cpu)
        (stand_in / "slow_build").unlink()
        wait_for(lambda: not np.array_equal(auto.estimate(rgb).fine, on_cpu))
        assert auto.backend.status.name == "tensorrt"
        (stand_in / fault).write_text("inf")
        assert np.array_equal(auto.estimate(rgb).fine, on_cpu)
        assert (auto.backend.status.name, auto.backend.status.degraded) == ("onnxruntime", True)
        assert cause in auto.backend.status.detail
    assert not (stand_in / "blocked_in_free").exists()


@pytest.mark.parametrize(
    ("fault", "cause", "degraded"),
    [("gain", "differs from the CPU by 3", True), ("build_fails", "out of memory", True), ("no_gpu", "no CUDA", False)],
)
def test_without_a_good_engine_auto_stays_on_the_cpu_and_tensorrt_fails(stand_in, fault, cause, degraded):
    from pycuda import driver

    (stand_in / fault).write_text("1.03")
    with DepthEstimator(precision="fp32") as auto:
        wait_for(lambda: cause in auto.backend.status.detail)
        assert (auto.backend.status.name, auto.backend.status.degraded) == ("onnxruntime", degraded)
    with pytest.raises(GpuError, match=cause):
        DepthEstimator(backend="tensorrt", precision="fp32")
    assert not driver.live


def test_closing_during_a_build_ends_the_builder_and_caches_nothing(stand_in, engine_cache):
    (stand_in / "slow_build").touch()
    with DepthEstimator():
        wait_for((stand_in / "builds").exists)
        (builder,) = (each for each in psutil.Process().children() if "tensorrt_builder" in " ".join(each.cmdline()))
    wait_for(lambda: not builder.is_running())
    assert [path.suffix for path in engine_cache.iterdir()] == [".lock"]
