"""A picture in, depth out. The node, the command line and the evaluator all call this."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from uw_depth_ros.backends.selection import ModelRunner
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.point_fit import fit_points
from uw_depth_ros.core.scale import Scale
from uw_depth_ros.core.visibility import blindness
from uw_depth_ros.core.warp import Warp, warp_for


@dataclass(frozen=True)
class Depth:
    """Float32 metres along the optical axis, at the model's size. NaN is unknown."""

    coarse: np.ndarray
    fine: np.ndarray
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
            coarse, fine = np.full((2, *view.shape[:2]), np.nan, np.float32)
            return Depth(coarse, fine, view, warp, cause)
        outputs = self.backend.run({"image": view[None]})
        coarse, fine = (_metres(outputs[name], warp.unseen, hidden) for name in ("coarse", "fine"))
        return Depth(coarse, fine, view, warp)


def _metres(output: np.ndarray, *unknown: np.ndarray | None) -> np.ndarray:
    depth_m = output.reshape(output.shape[-2:])
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = np.nan  # an overflow must not read as open water
    for pixels in unknown:
        if pixels is not None:
            depth_m[pixels] = np.nan
    return depth_m
