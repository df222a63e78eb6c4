"""The scale's error on rendered dives, with a sounder that is noisy, sometimes wild, and drops out."""

import argparse
from types import SimpleNamespace

import numpy as np

from training.data.dives import DIVE_FOV_DEG, Dive
from training.data.water import random_water
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.scale import NEAR_SIGMAS
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.stream import DepthStream
from uw_depth_ros.core.table import markdown_table

_CAMERA = Camera.from_fov((256, 192), DIVE_FOV_DEG)
_BEAM_DEG, _RATE_HZ, _FRAMES = 25.0, 10, 80
# The sounder's way, the camera's pitch, and the slopes of its dives.
CASES = (("forward", 10.0, (15, 25, 35)), ("down", 90.0, (-15, 0, 15)), ("down", 25.0, (-10, 0, 15)))


def rendered(sensor: str, pitch_deg: float, slope_deg: float, relief: float, seed: int) -> list[tuple]:
    """Each frame's picture, true depth and true range."""
    rng = np.random.default_rng(seed)
    clearance_m = rng.uniform(1, 2.3)
    water = random_water(rng, 2.5 * clearance_m)
    dive = Dive(_FRAMES, seed, 0.06, 0, clearance_m, pitch_deg, slope_deg, relief, water=water)
    ranges_m = dive.ranges_m(90 if sensor == "down" else 0, _BEAM_DEG)
    return [(*frame, range_m) for frame, range_m in zip(dive.pictures(_CAMERA.size), ranges_m, strict=True)]


def flown(estimator: DepthEstimator, rigging: Rigging, frames: list[tuple]) -> np.ndarray:
    """For each frame: the error of the network's scale, that of the fused scale, and whether 90% bounds hold it."""
    stream, rng, rows = DepthStream(estimator, Sensors()), np.random.default_rng(0), []
    for index, (rgb, true_m, range_m) in enumerate(frames):
        heard_m = range_m * rng.normal(1, 0.03) * (3 ** rng.uniform(-1, 1) if rng.uniform() < 0.05 else 1)
        moment, locked = Moment(0, index / _RATE_HZ), index % 40 < 30
        echo = SimpleNamespace(range=heard_m if locked else -1, min_range=0.2, max_range=50, field_of_view=0)
        stream.sensors.range.add(echo, moment)
        depth = stream.next(rgb, _CAMERA, moment, "", rigging)
        ratio = median_ratio(depth.fine[true_m < 20], true_m[true_m < 20])
        rows.append(
            [abs(ratio / depth.scale.factor - 1), abs(ratio - 1), abs(np.log(ratio)) < NEAR_SIGMAS * depth.scale.sigma]
        )
    return np.array(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=500)
    first_seed, flight, table = parser.parse_args().seed, DepthEstimator(backend="onnxruntime"), []
    for ground, share in (("gentle", 0.3), ("boulders", 1.0)):
        for number, (way, pitch, slopes) in enumerate(CASES):
            mount = Rigging(range_sensor=way, camera_pitch_deg=pitch, range_beam_deg=_BEAM_DEG)
            dives = (
                rendered(way, pitch, slope, share, first_seed + 3 * number + index)
                for index, slope in enumerate(slopes)
            )
            means = np.vstack([flown(flight, mount, each) for each in dives]).mean(axis=0)
            table.append([ground, way, f"{pitch:g}", *(f"{mean:.1%}" for mean in means)])
    print(
        markdown_table(
            ("ground", "sounder", "camera's pitch", "network alone", "fused", "within its 90% bounds"), table
        )
    )
