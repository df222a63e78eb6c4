"""What the other sensors' messages say. They may come from rclpy or from a bag, which name their fields alike."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import MAX_POINTS

_FARTHEST_M = 1000
_FLOATS = {7: "f4", 8: "f8"}


@dataclass(frozen=True)
class Echo:
    range_m: float
    beam_rad: float


@dataclass(frozen=True)
class Points:
    xyz_m: np.ndarray
    frame_id: str

    def are_in(self, frame_id: str) -> bool:
        return self.frame_id.lstrip("/") == frame_id.lstrip("/")


def stamp_ns(header: Any) -> int:
    return int(header.stamp.sec * 10**9 + header.stamp.nanosec)


def echo_from(message: Any) -> Echo:
    # Sounders report their limit when they hear nothing, and some drivers leave both limits at 0.
    if not max(message.min_range, 0.01) < message.range < min(message.max_range or math.inf, _FARTHEST_M):
        limits = f"{message.min_range:.3g} to {message.max_range:.3g} m"
        raise InputError(f"no lock (it reads {message.range:.3g}, and its limits are {limits})")
    return Echo(float(message.range), float(message.field_of_view) if 0 < message.field_of_view < math.pi else 0.0)


def points_from(cloud: Any) -> Points:
    if cloud.width * cloud.height > MAX_POINTS:
        raise InputError(f"the cloud is above the limit of {MAX_POINTS:,} points")
    fields = {each.name: each for each in cloud.fields if each.datatype in _FLOATS}
    if not fields.keys() >= set("xyz"):
        raise InputError("the cloud needs floating-point fields x, y and z")
    order, shape = ">" if cloud.is_bigendian else "<", (cloud.height, cloud.width)
    strides = (cloud.row_step, cloud.point_step)
    try:
        axes = [
            np.ndarray(shape, order + _FLOATS[fields[axis].datatype], cloud.data, fields[axis].offset, strides)
            for axis in ("xyz" if all(shape) else "")
        ]
    except (TypeError, ValueError) as error:
        raise InputError(f"the cloud's data is shorter than its {cloud.width}x{cloud.height} points") from error
    xyz_m = np.array(axes, float).reshape(3, -1).T
    return Points(xyz_m[(np.abs(xyz_m) < 1e6).all(axis=1)], cloud.header.frame_id)


def pitch_from(message: Any) -> float:
    if not -180 <= message.data <= 180:
        raise InputError(f"{message.data} is no angle in degrees")
    return float(message.data)


def up_from(imu: Any) -> tuple[float, float, float]:
    x, y, z, w = (getattr(imu.orientation, axis) for axis in "xyzw")
    length = x * x + y * y + z * z + w * w
    if imu.orientation_covariance[0] == -1 or not 0.9 < length < 1.1:
        raise InputError("the Imu messages hold no orientation")
    return 2 * (x * z - w * y) / length, 2 * (y * z + w * x) / length, 1 - 2 * (x * x + y * y) / length
