"""Depth on another grid of pixels, with its open water and its unknown parts."""

from collections.abc import Callable

import cv2
import numpy as np

from uw_depth_ros.core.compressed import Size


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
