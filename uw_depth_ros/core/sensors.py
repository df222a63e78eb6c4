"""The recent readings of the sensors beside the camera, and which of them belong to a frame."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.rigging import Pose, Rigging
from uw_depth_ros.core.sensor_messages import Echo, echo_from, pitch_from, points_from, up_from
from uw_depth_ros.core.sounding import Sounding
from uw_depth_ros.errors import InputError

SAME_MOMENT_S = 0.15
_POSE_WITHIN_S = 0.5
_SILENT_AFTER_S = 2.0
_BEAMS = {"forward": (1.0, 0.0, 0.0), "down": (0.0, 0.0, -1.0)}
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Reading(Generic[Value]):
    moment: Moment
    value: Value


class Sensor(Generic[Value]):
    """One thread may add messages while others read."""

    def __init__(self, convert: Callable[[Any], Value], keep: int) -> None:
        self._convert = convert
        self._readings: deque[Reading[Value]] = deque(maxlen=keep)
        self.last: Moment | None = None
        self._fault = ""

    def add(self, message: Any, moment: Moment) -> None:
        repeated = self.last is not None and moment.stamp_ns == self.last.stamp_ns != 0
        if self.last and moment.stamp_ns < self.last.stamp_ns - 10**9:  # a looped bag
            self._readings.clear()
        self.last = moment
        try:
            if repeated:
                raise InputError("stale, since its stamp does not advance")
            self._readings.append(Reading(moment, self._convert(message)))
            self._fault = ""
        except InputError as error:
            self._fault = str(error)

    def newest_first(self) -> list[Reading[Value]]:
        return list(reversed(self._readings.copy()))

    def nearest(self, frame: Moment, within_s: float = SAME_MOMENT_S) -> Value | None:
        best = None
        for reading in self.newest_first():
            after_s = reading.moment.seconds_after(frame)
            if abs(after_s) <= within_s:
                best, within_s = reading.value, abs(after_s)
            elif after_s < 0:
                break
        return best

    def trouble(self, frame: Moment) -> str:
        """Why its readings are of no use at this frame, or in doubt. Empty if all is well."""
        if self.last is None:
            return "no messages"
        if (silent_s := frame.arrival_s - self.last.arrival_s) > _SILENT_AFTER_S:
            return f"stale, with no message for {silent_s:.0f} s"
        if (behind_s := -self.last.seconds_after(frame)) > _SILENT_AFTER_S:
            return f"stale, or its clock is wrong: it is stamped {behind_s:.0f} s before the camera"
        if skew_s := self.last.skew_s(frame):
            return self._fault or f"stamp skew of {skew_s:+.1f} s against the camera, so it is matched by arrival"
        return self._fault


class Sensors:
    def __init__(self) -> None:
        self.range = Sensor(echo_from, keep=64)
        self.sparse_points = Sensor(points_from, keep=8)
        self.tilt = Sensor(pitch_from, keep=256)
        self.imu = Sensor(up_from, keep=1024)

    def pose(self, frame: Moment, rigging: Rigging) -> Pose | None:
        """None if the pitch is not given, or if a topic that it needs is stale."""
        pitch_deg = self._pitch_deg(frame, rigging)
        if pitch_deg is None or not rigging.imu_topic:
            return None if pitch_deg is None else Pose(pitch_deg)
        up = self.imu.nearest(frame, _POSE_WITHIN_S)
        return up and Pose(pitch_deg, up)

    def sounding(self, echo: Echo, frame: Moment, rigging: Rigging) -> Sounding | None:
        """A range reading as the camera sees it. None while the tilt is stale."""
        half_angle_rad = (math.radians(rigging.range_beam_deg) or echo.beam_rad) / 2
        if not rigging.knows_pitch:
            direction = (0.0, 0.0, 1.0) if rigging.range_sensor == "forward" else None
            return Sounding(echo.range_m, half_angle_rad, (0.0, 0.0, 0.0), direction)
        pitch_deg = self._pitch_deg(frame, rigging)
        if pitch_deg is None:
            return None
        in_base = np.array([rigging.range_from_camera_m, _BEAMS[rigging.range_sensor]])
        origin_m, beam = (in_base @ Pose(pitch_deg).optical_to_base).tolist()
        return Sounding(echo.range_m, half_angle_rad, tuple(origin_m), tuple(beam))

    def troubles(self, frame: Moment, rigging: Rigging) -> dict[str, str]:
        in_use = {
            "range": rigging.range_sensor != "none",
            "sparse_points": self.sparse_points.last,
            "tilt": rigging.tilt_topic,
            "imu": rigging.imu_topic,
        }
        return {name: text for name, used in in_use.items() if used and (text := getattr(self, name).trouble(frame))}

    def _pitch_deg(self, frame: Moment, rigging: Rigging) -> float | None:
        if rigging.tilt_topic:
            return self.tilt.nearest(frame, _POSE_WITHIN_S)
        return rigging.camera_pitch_deg if rigging.knows_pitch else None
