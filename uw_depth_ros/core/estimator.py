"""A picture in, depth out. The node, the command line and the evaluator all call this."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from uw_depth_ros.backends.selection import ModelRunner
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.open_water import open_water
from uw_depth_ros.core.point_fit import fit_points
from uw_depth_ros.core.scale import Scale
from uw_depth_ros.core.visibility import blindness
from uw_depth_ros.core.warp import Warp, warp_for

_UNSTATED_SIGMA = 0.2
"""For a model with no uncertainty output."""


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
        fit = fit_points(
            self.fine, self.view, np.column_stack([self.warp.to_model_pixels(points[:, :2]), points[:, 2]])
        )
        return self.scaled(Scale.of(fit.measurement), fit.shape(self.fine, self.view))


class DepthEstimator(ModelRunner):
    """Stateless: a picture's depth does not depend on the pictures before it."""

    def __init__(
        self, model: str | Path = "flight", backend: str = "auto", threads: int = 1, precision: str = "fp16"
    ) -> None:
        super().__init__(model, backend, threads, precision, "depth", [{"image"}], {"coarse", "fine"})

    def estimate(self, rgb: RgbImage, camera: Camera | None = None, mask: Mask | None = None) -> Depth:
        warp = warp_for(camera, size_of(rgb), self.model.size)
        view = warp.to_pinhole(rgb)
        hidden = mask.hidden(warp) if mask else None
        if cause := blindness(view, hidden):
            coarse, fine, uncertainty = np.full((3, *view.shape[:2]), np.nan, np.float32)
            return Depth(coarse, fine, uncertainty, view, warp, cause)
        outputs = {name: plane.squeeze() for name, plane in self.backend.run({"image": view[None]}).items()}
        is_open = open_water(outputs["open_water"], view, hidden) if "open_water" in outputs else None
        coarse, fine = (_metres(outputs[name], is_open, warp.unseen, hidden) for name in ("coarse", "fine"))
        sigma = outputs.get("uncertainty", np.float32(_UNSTATED_SIGMA))
        return Depth(coarse, fine, np.where(fine < np.inf, sigma, np.float32("nan")), view, warp)


def _metres(depth_m: np.ndarray, is_open: np.ndarray | None, *unknown: np.ndarray | None) -> np.ndarray:
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = np.nan  # an overflow must not read as open water
    if is_open is not None:
        depth_m[is_open] = np.inf
    for pixels in unknown:
        if pixels is not None:
            depth_m[pixels] = np.nan
    return depth_m
