import os
from pathlib import Path

import numpy as np
import pytest

from training.data.seabed import dive, random_scenes
from uw_depth_ros import DepthEstimator
from uw_depth_ros.core.image_files import write_depth, write_rgb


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
