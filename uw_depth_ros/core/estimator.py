"""A picture in, depth out. The node, the command line and the evaluator all call this."""

from pathlib import Path

import numpy as np

from uw_depth_ros.backends.selection import ModelRunner
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.open_water import open_water
from uw_depth_ros.core.visibility import blindness
from uw_depth_ros.core.warp import warp_for

_UNSTATED_SIGMA = 0.2
"""For a model with no uncertainty output."""


class DepthEstimator(ModelRunner):
    """Stateless: a picture's depth does not depend on the pictures before it."""

    def __init__(
        self, model: str | Path = "flight", backend: str = "auto", threads: int = 1, precision: str = "fp16"
    ) -> None:
        super().__init__(model, backend, threads, precision, "depth", [{"image"}], {"coarse", "fine"})

    def raw_outputs(self, view: RgbImage) -> dict[str, np.ndarray]:
        """The network's own planes for a picture of the model's size. Its depth is finite in open water too."""
        return {name: plane[0, 0] for name, plane in self.backend.run({"image": view[None]}).items()}

    def estimate(self, rgb: RgbImage, camera: Camera | None = None, mask: Mask | None = None) -> Depth:
        warp = warp_for(camera, size_of(rgb), self.model.size)
        view = warp.to_pinhole(rgb)
        hidden = mask.hidden(warp) if mask else None
        if cause := blindness(view, hidden):
            coarse, fine, uncertainty = np.full((3, *view.shape[:2]), np.nan, np.float32)
            return Depth(coarse, fine, uncertainty, view, warp, cause)
        outputs = self.raw_outputs(view)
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
