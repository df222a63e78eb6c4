"""Depth in true metres: readings are compared with the frames of their own moment, and one filter joins them."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from uw_depth_ros.core.estimator import Depth
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.point_fit import PointFit, fit_points, in_picture
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.scale import Declined, Measurement, ScaleFilter
from uw_depth_ros.core.sensor_messages import Echo, Points
from uw_depth_ros.core.sensors import SAME_MOMENT_S, Reading, Sensor, Sensors
from uw_depth_ros.core.sounding import measure_scale

_REMEMBERED_S = 1.0
"""Odometry's points come this long after their frame, at most."""
_SHAPE_HOLDS_S, _SHAPE_GONE_S = 0.3, 1.0
Value = TypeVar("Value")


@dataclass(frozen=True)
class Seen:
    """A frame, with depth at the network's own scale."""

    depth: Depth
    moment: Moment
    frame_id: str


class Fusion:
    def __init__(self, sensors: Sensors) -> None:
        self._sensors, self._filter = sensors, ScaleFilter()
        self._frames: deque[Seen] = deque(maxlen=64)
        self._used: dict[str, Reading] = {}
        self._shape: tuple[PointFit, float] | None = None
        self.refusals: dict[str, str] = {}
        """For each sensor whose last reading was not used, the reason."""

    def scaled(self, frame: Seen, rigging: Rigging) -> Depth:
        now_s = frame.moment.time_s
        self._frames.append(frame)
        while now_s - self._frames[0].moment.time_s > _REMEMBERED_S:
            self._frames.popleft()
        if rigging.range_sensor != "none":
            self._take("range", self._sensors.range, lambda echo, seen: self._use_echo(echo, seen, rigging))
        self._take("sparse_points", self._sensors.sparse_points, self._use_points)

        shape = None
        if self._shape and (fade := (_SHAPE_GONE_S - now_s + self._shape[1]) / (_SHAPE_GONE_S - _SHAPE_HOLDS_S)) > 0:
            shape = self._shape[0].shape(frame.depth.fine, frame.depth.view) * min(1.0, fade)
        return frame.depth.scaled(self._filter.at(now_s), shape)

    def _take(self, name: str, sensor: Sensor[Value], use: Callable[[Value, Seen], None]) -> None:
        """Use the sensor's newest reading that has a frame, once. So a frame's cost does not grow with its rate."""
        for reading in sensor.newest_first():
            if reading is self._used.get(name):
                return
            after_s = reading.moment.seconds_after(self._frames[-1].moment)
            if after_s < -_REMEMBERED_S - SAME_MOMENT_S:
                return
            gaps_s = [abs(reading.moment.seconds_after(seen.moment)) for seen in reversed(self._frames)]
            if min(gaps_s) <= SAME_MOMENT_S:
                self._used[name] = reading
                self.refusals.pop(name, None)
                try:
                    use(reading.value, self._frames[-1 - gaps_s.index(min(gaps_s))])
                except Declined as reason:
                    self.refusals[name] = f"not used, since {reason}"
                return

    def _use_echo(self, echo: Echo, seen: Seen, rigging: Rigging) -> None:
        sounding = self._sensors.sounding(echo, seen.moment, rigging)
        if sounding is None:
            raise Declined("the camera's tilt is stale")
        self._update(measure_scale(seen.depth.fine, seen.depth.camera, sounding), seen)

    def _use_points(self, points: Points, seen: Seen) -> None:
        if not points.are_in(seen.frame_id):
            raise Declined(f"they are in the frame '{points.frame_id}', not the camera's '{seen.frame_id}'")
        fit = fit_points(seen.depth.fine, seen.depth.view, in_picture(points.xyz_m, seen.depth.camera))
        self._update(fit.measurement, seen)
        self._shape = fit, seen.moment.time_s

    def _update(self, measurement: Measurement, seen: Seen) -> None:
        if not self._filter.update(measurement, seen.moment.time_s):
            raise Declined(f"a scale of {math.exp(measurement.log_scale):.2g} is far from the one so far")
