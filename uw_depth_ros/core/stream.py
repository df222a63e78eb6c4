"""Depth for frames that follow one another: from a topic, a video or a bag."""

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.fusion import Fusion, Seen
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.steadier import Steadier

_STEADY_WITHIN_S = 0.5
_JUMP_S = 0.5


class DepthStream:
    def __init__(self, estimator: DepthEstimator, sensors: Sensors, mask: Mask | None = None) -> None:
        self.estimator, self.sensors, self.mask = estimator, sensors, mask
        self._steadier, self._fusion = Steadier(), Fusion(sensors)
        self._last: Moment | None = None
        self._time_s = 0.0

    def next(self, rgb: RgbImage, camera: Camera | None, moment: Moment, frame_id: str, rigging: Rigging) -> Depth:
        depth = self.estimator.estimate(rgb, camera, mask=self.mask)
        elapsed_s, self._last = moment.since(self._last or moment), moment
        self._time_s += max(0, elapsed_s)
        if elapsed_s < -_JUMP_S:
            self._fusion = Fusion(self.sensors)
        if not 0 <= elapsed_s <= _STEADY_WITHIN_S or not rigging.temporal_filter:
            self._steadier.forget()
        return self._fusion.scaled(Seen(self._steadier.steady(depth), moment, frame_id), self._time_s, rigging)

    def swap(self, estimator: DepthEstimator) -> DepthEstimator:
        """Go on with another model. Returns the old one."""
        self._fusion.change_network(estimator)
        self._steadier.forget()
        old, self.estimator = self.estimator, estimator
        return old

    def troubles(self, rigging: Rigging) -> dict[str, str]:
        """For each sensor that is of no use at the last frame, or in doubt, the reason."""
        return self._fusion.refusals | self.sensors.troubles(self._last, rigging) if self._last else {}
