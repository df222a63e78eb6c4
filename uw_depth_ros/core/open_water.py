"""Where depth is +Inf. To call a wall open water wrecks a vehicle, so the network's word alone is not enough."""

from collections.abc import Callable

import cv2
import numpy as np

from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.visibility import contrast

SURE = 0.7
_LEAST_CONTRAST = 3.0
_DARK_FRAME, _DARK_PIXEL = 45, 16
"""In levels of the brightest channel."""


def open_water(chance: np.ndarray, view: RgbImage, unknown: np.ndarray | None) -> np.ndarray | None:
    """The pixels that the network is sure of, if the frame shows that light gets through the water."""
    sure = chance > SURE
    if not sure.any() or max(cv2.mean(view)[:3]) < _DARK_FRAME or contrast(view, unknown) < _LEAST_CONTRAST:
        return None
    return sure & (cv2.inRange(view, np.zeros(3), np.full(3, _DARK_PIXEL)) == 0)


def resampled(depth_m: np.ndarray, resample: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Interpolation with +Inf gives NaN. Here surfaces grow by a pixel instead, and open water stays open."""
    is_open = depth_m == np.inf
    if not is_open.any():
        return resample(depth_m)
    result_m = resample(np.where(is_open, cv2.erode(np.fmin(depth_m, np.float32(1e30)), None), depth_m))
    result_m[result_m > 1e6] = np.inf
    return result_m


def resized(depth_m: np.ndarray, size: Size) -> np.ndarray:
    return resampled(depth_m, lambda finite_m: cv2.resize(finite_m, size))
