"""A picture in, depth out. The node, the command line and the evaluator all call this."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.selection import select_backend
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage, check_size
from uw_depth_ros.core.visibility import blindness
from uw_depth_ros.core.warp import Warp, warp_for
from uw_depth_ros.errors import InputError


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


class DepthEstimator:
    """Stateless: a picture's depth does not depend on the pictures before it."""

    def __init__(
        self, model: str | Path = "flight", backend: str = "auto", threads: int = 1, precision: str = "fp16"
    ) -> None:
        cpu = OnnxRuntimeBackend(model, threads)
        cpu.model.require("depth", {"coarse", "fine"})
        self.model, self.backend = cpu.model, select_backend(backend, cpu, precision)

    def estimate(self, rgb: RgbImage, camera: Camera | None = None) -> Depth:
        warp = warp_for(camera, size_of(rgb), self.model.size)
        view = warp.to_pinhole(rgb)
        if cause := blindness(view):
            coarse, fine = np.full((2, *view.shape[:2]), np.nan, np.float32)
            return Depth(coarse, fine, view, warp, cause)
        outputs = self.backend.run({"image": view[None]})
        return Depth(_metres(outputs["coarse"], warp), _metres(outputs["fine"], warp), view, warp)

    def close(self) -> None:
        self.backend.close()

    def __enter__(self) -> "DepthEstimator":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def size_of(rgb: RgbImage) -> tuple[int, int]:
    if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
        found = f"{rgb.dtype} {rgb.shape}" if isinstance(rgb, np.ndarray) else type(rgb).__name__
        raise InputError(f"a picture must be a uint8 array of rows x columns x 3 (RGB), not {found}")
    check_size(rgb.shape[1], rgb.shape[0])
    return rgb.shape[1], rgb.shape[0]


def _metres(output: np.ndarray, warp: Warp) -> np.ndarray:
    depth_m = output.reshape(output.shape[-2:])
    depth_m[~((depth_m > 0) & (depth_m < np.inf))] = np.nan  # an overflow must not read as open water
    if warp.unseen is not None:
        depth_m[warp.unseen] = np.nan
    return depth_m
