"""A picture in, depth out. The node, the command line and the evaluator all call this."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uw_depth_ros.backends.selection import ModelRunner
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage, size_of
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
    scale_source: str = "network"

    @property
    def camera(self) -> Camera | None:
        """The pinhole that `view` and the depth are seen through. None without a calibration."""
        return self.warp.pinhole

    def fine_at_input_size(self) -> np.ndarray:
        return self.warp.to_image(self.fine)


class DepthEstimator(ModelRunner):
    """Stateless: a picture's depth does not depend on the pictures before it."""

    def __init__(
        self, model: str | Path = "flight", backend: str = "auto", threads: int = 1, precision: str = "fp16"
    ) -> None:
        super().__init__(model, backend, threads, precision, "depth", [{"image"}], {"coarse", "fine"})

    def estimate(self, rgb: RgbImage, camera: Camera | None = None) -> Depth:
        warp = warp_for(camera, size_of(rgb), self.model.size)
        view = warp.to_pinhole(rgb)
        if cause := blindness(view):
            coarse, fine = np.full((2, *view.shape[:2]), np.nan, np.float32)
            return Depth(coarse, fine, view, warp, cause)
        outputs = self.backend.run({"image": view[None]})
        return Depth(_metres(outputs["coarse"], warp), _metres(outputs["fine"], warp), view, warp)


def _metres(output: np.ndarray, warp: Warp) -> np.ndarray:
    depth_m = output.reshape(output.shape[-2:])
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = np.nan  # an overflow must not read as open water
    if warp.unseen is not None:
        depth_m[warp.unseen] = np.nan
    return depth_m
