"""One frame's depth, and all that is known about it."""

from dataclasses import dataclass, field, replace

import numpy as np

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.point_fit import fit_points, lie_in_open_water
from uw_depth_ros.core.scale import Scale
from uw_depth_ros.core.warp import Warp


@dataclass(frozen=True)
class Depth:
    """Float32 metres along the optical axis, at the model's size. NaN is unknown, and +Inf open water."""

    coarse: np.ndarray
    fine: np.ndarray
    uncertainty: np.ndarray
    """The standard deviation of each fine depth's logarithm, near its relative error, once the scale is right."""
    view: RgbImage
    """The picture that the network saw, aligned with the depth."""
    warp: Warp
    blindness: str | None = None
    """Why the whole frame is unknown, if it is."""
    scale: Scale = field(default_factory=Scale)
    """What the network's depth was multiplied by, on whose word, and the doubt about it."""

    @property
    def camera(self) -> Camera | None:
        """The pinhole that `view` and the depth are seen through. None without a calibration."""
        return self.warp.pinhole

    @property
    def total_uncertainty(self) -> np.ndarray:
        """With the doubt about the scale."""
        return np.sqrt(np.square(self.uncertainty) + np.float32(self.scale.sigma**2))

    def fine_at_input_size(self) -> np.ndarray:
        return self.warp.to_image(self.fine)

    def scaled(self, scale: Scale, log_shape: np.ndarray | None = None) -> "Depth":
        factor = scale.factor if log_shape is None else scale.factor * np.exp(log_shape)
        return replace(self, coarse=self.coarse * factor, fine=self.fine * factor, scale=scale)

    def fitted_to(self, points: np.ndarray) -> "Depth":
        """In true metres, given rows of column, row and depth on the input picture. Raises Declined if too few."""
        points = self.warp.to_model_points(points)
        fit = fit_points(self.fine, self.view, points)
        depth = self.without_open_water() if lie_in_open_water(self.fine, points) else self
        return depth.scaled(Scale.of(fit.measurement), fit.shape(self.fine, self.view))

    def without_open_water(self) -> "Depth":
        """For when a sensor has measured a surface there."""
        coarse, fine = (np.where(each == np.inf, np.float32("nan"), each) for each in (self.coarse, self.fine))
        return replace(self, coarse=coarse, fine=fine)
