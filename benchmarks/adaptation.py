"""Render a site whose water is unlike the training data: captures from one long dive, and a second dive to score on."""

import argparse
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sparse_points import drawn

from training.data.dives import DIVE_FOV_DEG, Dive
from training.data.water import Water
from uw_depth_ros.core.augmenter import Augmenter, Shot
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.capture_settings import CaptureSettings
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.fusion import Seen
from uw_depth_ros.core.image_files import write_depth, write_rgb
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors

_SIZE = (384, 288)
# A peat lake: blue dies first, and the open water is brown. All training water is blue or green.
_PEAT = Water(np.array([0.45, 0.6, 1.3]), 0.5, np.array([0.3, 0.14, 0.02]), np.array([1, 0.7, 0.3]), 0.5, 0, 0.15, 0.01)
_DIVE = Dive(240, seed=41, step_m=0.25, sideways=0.1, pitch_deg=35, relief=0.8, water=_PEAT)
_RIGGING = Rigging(camera_pitch_deg=_DIVE.pitch_deg, range_sensor="down", range_beam_deg=25)


def capture_first_dive(folder: Path, odometry: bool) -> None:
    estimator, sensors, rng = DepthEstimator(backend="onnxruntime"), Sensors(), np.random.default_rng(0)
    settings = CaptureSettings(str(folder))
    with Augmenter(settings, "onnxruntime", 1, "fp32") as augmenter:
        for index, ((rgb, true_m), range_m) in enumerate(
            zip(_DIVE.pictures(_SIZE), _DIVE.ranges_m(90, 25), strict=True)
        ):
            moment, heard_m = Moment(0, index), range_m * rng.normal(1, 0.03)
            sensors.range.add(SimpleNamespace(range=heard_m, min_range=0.2, max_range=50, field_of_view=0), moment)
            depth = estimator.estimate(rgb, Camera.from_fov(_SIZE, DIVE_FOV_DEG))
            rows, columns = np.nonzero(true_m < _PEAT.visibility_m / 2)
            points = (
                drawn(np.column_stack([columns, rows, true_m[rows, columns]]), 200, True, rng) if odometry else None
            )
            augmenter.capture(Shot(rgb, Seen(depth, moment, ""), estimator.model, points), sensors, _RIGGING, settings)


def write_second_dive(folder: Path) -> None:
    """Over other ground. Depth that the water hides is left unknown."""
    folder.mkdir(parents=True)
    (folder / "site.json").write_text('{"metric": true}\n')
    for index, (rgb, depth_m) in enumerate(replace(_DIVE, frames=40, step_m=0.4, lane_m=10).pictures(_SIZE)):
        write_rgb(folder / f"{index}.png", rgb)
        write_depth(folder / f"{index}.depth.png", np.where(depth_m < _PEAT.visibility_m, depth_m, np.nan))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--odometry", action="store_true", help="record 200 noisy points too, beside the altimeter")
    options = parser.parse_args()
    write_second_dive(options.out / "second_dive")
    capture_first_dive(options.out / "captures", options.odometry)
