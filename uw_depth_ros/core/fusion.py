"""Depth in true metres: readings are compared with the frames of their own moment, and one filter joins them."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.encodings import size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.point_fit import PointFit, fit_points, in_picture, lie_in_open_water
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.scale import Declined, Measurement, ScaleFilter
from uw_depth_ros.core.sensor_messages import Echo, Points
from uw_depth_ros.core.sensors import SAME_MOMENT_S, Reading, Sensor, Sensors
from uw_depth_ros.core.sounding import EchoFromOpenWater, measure_scale

_REMEMBERED_S = 1.0
"""Odometry's points come this long after their frame, at most."""
_UNSEEN_S = 1.5
_DISTRUST_S = 3.0
"""Open water is unknown for this long, after a sensor has found a surface in it."""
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
        self._frames: deque[tuple[Seen, float]] = deque(maxlen=64)
        self._used: dict[str, Reading] = {}
        self._shape: tuple[PointFit, float] | None = None
        self._afresh = False
        self._contradicted_s = -math.inf
        self.refusals: dict[str, str] = {}
        """For each sensor whose last reading was not used, the reason."""

    def scaled(self, frame: Seen, now_s: float, rigging: Rigging) -> Depth:
        self._afresh = bool(self._frames) and now_s - self._frames[-1][1] > _UNSEEN_S
        self._frames.append((frame, now_s))
        while now_s - self._frames[0][1] > _REMEMBERED_S:
            self._frames.popleft()
        if rigging.range_sensor != "none":
            self._take("range", self._sensors.range, partial(self._use_echo, rigging))
        self._take("sparse_points", self._sensors.sparse_points, self._use_points)

        shape = None
        if self._shape and (fade := (_SHAPE_GONE_S - now_s + self._shape[1]) / (_SHAPE_GONE_S - _SHAPE_HOLDS_S)) > 0:
            shape = self._shape[0].shape(frame.depth.fine, frame.depth.view) * min(1.0, fade)
        depth = frame.depth.without_open_water() if now_s - self._contradicted_s < _DISTRUST_S else frame.depth
        return depth.scaled(self._filter.at(now_s), shape)

    def change_network(self, estimator: DepthEstimator) -> None:
        """Keep the metres, by comparing the two networks on the last frame."""
        if self._frames:
            old = self._frames[-1][0].depth
            new_m = resized(estimator.estimate(old.view).fine, size_of(old.view))
            self._filter.rebase(math.log(median_ratio(old.fine, new_m)))
        self._frames.clear()
        self._shape = None

    def _take(self, name: str, sensor: Sensor[Value], use: Callable[[Value, Seen, float], None]) -> None:
        """Use the sensor's newest reading that has a frame, once. So a frame's cost does not grow with its rate."""
        for reading in sensor.newest_first():
            after_s = reading.moment.seconds_after(self._frames[-1][0].moment)
            if reading is self._used.get(name) or after_s < -_REMEMBERED_S - SAME_MOMENT_S:
                return
            gaps_s = [abs(reading.moment.seconds_after(seen.moment)) for seen, _ in reversed(self._frames)]
            if min(gaps_s) <= SAME_MOMENT_S:
                self._used[name] = reading
                self.refusals.pop(name, None)
                try:
                    use(reading.value, *self._frames[-1 - gaps_s.index(min(gaps_s))])
                except Declined as reason:
                    self.refusals[name] = f"not used, since {reason}"
                return

    def _use_echo(self, rigging: Rigging, echo: Echo, seen: Seen, time_s: float) -> None:
        sounding, depth = self._sensors.sounding(echo, seen.moment, rigging), seen.depth
        if sounding is None:
            raise Declined("the camera's tilt is stale")
        try:
            self._update(measure_scale(depth.fine, depth.camera, sounding, depth.view, depth.uncertainty), time_s)
        except EchoFromOpenWater:
            self._contradicted_s = time_s
            raise

    def _use_points(self, points: Points, seen: Seen, time_s: float) -> None:
        if not points.are_in(seen.frame_id):
            raise Declined(f"they are in the frame '{points.frame_id}', not the camera's '{seen.frame_id}'")
        pixels = in_picture(points.xyz_m, seen.depth.camera)
        if lie_in_open_water(seen.depth.fine, pixels):
            self._contradicted_s = time_s
        fit = fit_points(seen.depth.fine, seen.depth.view, pixels)
        self._update(fit.measurement, time_s)
        self._shape = fit, time_s

    def _update(self, measurement: Measurement, time_s: float) -> None:
        afresh, self._afresh = self._afresh, False
        self._filter.update(measurement, time_s, afresh)
