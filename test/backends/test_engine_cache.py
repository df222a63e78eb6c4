"""The cache's logic, on the stand-in for CUDA."""

import subprocess
import sys

import onnx
import pytest

from uw_depth_ros import DepthEstimator

from samples import wait_for

BUILD = [sys.executable, "-m", "uw_depth_ros.cli", "build-engine", "--precision", "fp32"]


def builds(stand_in):
    return (stand_in / "builds").read_text().splitlines()


def start():
    with DepthEstimator(backend="tensorrt", precision="fp32") as estimator:
        assert estimator.backend.status.name == "tensorrt"


def test_an_engine_built_ahead_is_the_one_that_runs(stand_in):
    subprocess.run(BUILD, check=True)
    start()
    assert len(builds(stand_in)) == 1


def test_model_version_gpu_and_precision_each_get_their_own_engine(stand_in, engine_cache, estimator, tmp_path):
    model = onnx.load(estimator.model.path)
    model.doc_string = "another model of the same name"
    onnx.save(model, tmp_path / "flight.onnx")
    for extra in ([], ["--model", tmp_path / "flight.onnx"], ["--precision", "fp16"]):
        subprocess.run(BUILD + extra, check=True)
    for name, value in (("version", "8.6.1"), ("gpu_name", "Orin")):
        (stand_in / name).write_text(value)
        subprocess.run([*BUILD, "--precision", "fp16"], check=True)
    assert len(list(engine_cache.glob("*.engine"))) == 5
    assert builds(stand_in) == ["2", "2", "2", "1 FP16", "1 FP16"]  # strongly typed, then 8.6's explicit batch
    assert sorted(path.read_bytes() for path in engine_cache.glob("*.timing")) == [b"t", b"t", b"ttt"]


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda data: b"", lambda data: data[:-1] + b"?"])
def test_a_damaged_engine_and_timing_cache_are_rebuilt(stand_in, engine_cache, damage):
    start()
    (entry,), (timing,) = engine_cache.glob("*.engine"), engine_cache.glob("*.timing")
    entry.write_bytes(damage(entry.read_bytes()))
    timing.write_bytes(b"junk")
    start()
    assert (len(builds(stand_in)), timing.read_bytes()) == (2, b"t")


def test_a_whole_engine_that_tensorrt_refuses_is_rebuilt_once(stand_in):
    start()
    (stand_in / "driver").write_text("upgraded")
    start()
    start()
    assert len(builds(stand_in)) == 2


def test_two_processes_that_start_at_once_build_once(stand_in, engine_cache):
    (stand_in / "slow_build").touch()
    command = [sys.executable, "-u", *BUILD[1:]]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        assert sorted(each.stdout.readline().split()[0] for each in both) == ["building", "waiting"]
        wait_for((stand_in / "builds").exists)
        assert not list(engine_cache.glob("*.engine"))
    finally:
        (stand_in / "slow_build").unlink()
    assert [each.wait(30) for each in both] == [0, 0]
    assert len(builds(stand_in)) == 1
