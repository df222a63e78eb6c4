import os
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from training.data.dives import dive
from training.data.seabed import random_scenes
from uw_depth_ros import DepthEstimator
from uw_depth_ros.backends.gpu import load_gpu
from uw_depth_ros.backends.tensorrt_library import load_tensorrt
from uw_depth_ros.core.image_files import write_depth, write_rgb

# Humble always checks the types of a message's fields, and later releases only if asked.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("UW_DEPTH_DATA", "data"))
    if not (folder / "eval").is_dir():
        pytest.skip("needs the real pictures: set UW_DEPTH_DATA to the data folder")
    return folder


@pytest.fixture(scope="session")
def rendered():
    """Three (picture, true depth) pairs of a dive, 640x360."""
    return list(dive(3, (640, 360)))


@pytest.fixture(scope="session")
def rgb(rendered):
    return rendered[0][0]


@pytest.fixture(scope="session")
def estimator():
    return DepthEstimator(backend="onnxruntime")


@pytest.fixture(scope="session")
def rgbd_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rgbd")
    for index, (picture, depth_m) in enumerate(random_scenes(np.random.default_rng(1), 8, (96, 72))):
        write_rgb(folder / f"{index}.jpg", picture)
        write_depth(folder / f"{index}.depth.png", depth_m)
    return folder


@pytest.fixture(autouse=True)
def engine_cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder / "uw_depth_ros"


@pytest.fixture(scope="session")
def grey_translator(tmp_path_factory):
    """A model of framework 2's kind, which turns any picture grey."""
    text = """
        <ir_version: 8, opset_import: ["" : 17], metadata_props: ["kind": "translator", "format_version": "1"]>
        grey (uint8[1, 30, 40, 3] image) => (uint8[1, 30, 40, 3] translated) {
            levels = Cast<to = 1>(image)
            mean = ReduceMean<axes = [3]>(levels)
            three = Concat<axis = 3>(mean, mean, mean)
            translated = Cast<to = 2>(three)
        }"""
    onnx.save(onnx.parser.parse_model(text), path := tmp_path_factory.mktemp("models") / "grey.onnx")
    return path


@pytest.fixture
def stand_in(tmp_path_factory, monkeypatch):
    """Put test/stand_in in the place of pycuda and TensorRT, here and in child processes. Gives its fault folder."""
    modules, faults = str(Path(__file__).with_name("stand_in")), tmp_path_factory.mktemp("faults")
    monkeypatch.syspath_prepend(modules)
    monkeypatch.setenv("PYTHONPATH", modules, prepend=":")
    monkeypatch.setenv("STAND_IN", str(faults))

    def forget():
        load_gpu.cache_clear()
        load_tensorrt.cache_clear()
        for name in ("tensorrt", "pycuda", "pycuda.driver"):
            sys.modules.pop(name, None)

    forget()
    yield faults
    forget()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and item.config.getoption("markexpr") != "gpu":
        pytest.skip("needs an NVIDIA GPU: run scripts/gpu-check")
