"""What each stage after the network adds to a frame, in one run on one thread."""

import itertools
from collections.abc import Callable
from types import SimpleNamespace

import cv2
import numpy as np

from training.data.dives import DIVE_FOV_DEG, dive
from uw_depth_ros.cli.timing import time_side_by_side
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.cloud import rays, solid_depth
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.fusion import Fusion, Seen
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.obstacles import ScanSettings, scan
from uw_depth_ros.core.rigging import Pose, Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.steadier import Steadier
from uw_depth_ros.core.table import markdown_table

cv2.setNumThreads(1)
_CAMERA, _ESTIMATOR = Camera.from_fov((256, 192), DIVE_FOV_DEG), DepthEstimator(backend="onnxruntime")
_DEPTHS = [_ESTIMATOR.estimate(rgb, _CAMERA) for rgb, _ in dive(2, _CAMERA.size)]


def fused(sensor: str, message: object, rigging: Rigging) -> Callable[[], None]:
    """A new reading with every frame, at 30 Hz."""
    sensors, numbers = Sensors(), itertools.count(1)
    fusion = Fusion(sensors)

    def frame() -> None:
        moment = Moment(0, next(numbers) / 30)
        getattr(sensors, sensor).add(message, moment)
        fusion.scaled(Seen(_DEPTHS[0], moment, ""), moment.arrival_s, rigging)
        if fusion.refusals:
            raise SystemExit(f"a reading was not used, so its time would flatter: {fusion.refusals}")

    return frame


def cloud(count: int) -> SimpleNamespace:
    xyz_m = np.random.default_rng(0).choice((rays(_CAMERA) * _DEPTHS[0].fine).reshape(3, -1).T, count)
    fields = [SimpleNamespace(name=name, offset=4 * index, datatype=7) for index, name in enumerate("xyz")]
    layout = {"height": 1, "width": count, "point_step": 12, "row_step": 12 * count, "is_bigendian": False}
    return SimpleNamespace(header=SimpleNamespace(frame_id=""), fields=fields, data=xyz_m.tobytes(), **layout)


if __name__ == "__main__":
    echo = SimpleNamespace(range=2.0, min_range=0.2, max_range=50, field_of_view=0.4)
    steadier, depths = Steadier(), itertools.cycle(_DEPTHS)
    actions: dict[str, Callable[[], object]] = {
        "a range, in view": fused("range", echo, Rigging(range_sensor="forward")),
        "a range, by the seabed's plane": fused("range", echo, Rigging(range_sensor="down", camera_pitch_deg=27)),
        **{f"{count} points": fused("sparse_points", cloud(count), Rigging()) for count in (200, 5000)},
        "the temporal filter": lambda: steadier.steady(next(depths)),
        "a cloud's flying pixels": lambda: solid_depth(_DEPTHS[0].fine, _CAMERA, 0),
        "the scan": lambda: scan(_DEPTHS[0], _CAMERA, Pose(15), np.zeros(3), ScanSettings()),
    }
    rows = [[name, f"{np.median(ms):.2f}"] for name, ms in time_side_by_side(actions, 5).items()]
    print(markdown_table(("stage", "median ms"), rows))
