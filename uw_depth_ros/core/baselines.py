"""Depth without learning, to hold a model against."""

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.guided_filter import local_fit

_WIDTH = 600
"""About the size of the pictures for which He, Sun and Tang chose their 15-pixel patch."""
_PATCH = np.ones((15, 15), np.uint8)


def ramp(rgb: RgbImage) -> np.ndarray:
    """4 m at the top and 1 m at the bottom, whatever the picture shows."""
    rows, columns = rgb.shape[:2]
    return np.repeat(np.linspace(4, 1, rows, dtype=np.float32)[:, None], columns, axis=1)


def dcp(rgb: RgbImage) -> np.ndarray:
    """The dark channel prior of He, Sun and Tang. Depth up to an unknown scale."""
    return _optical_depth(rgb, channels=slice(0, 3))


def udcp(rgb: RgbImage) -> np.ndarray:
    """The underwater variant of Drews and others, which leaves out red: water makes it dark at any range."""
    return _optical_depth(rgb, channels=slice(1, 3))


def _optical_depth(rgb: RgbImage, channels: slice) -> np.ndarray:
    size = (_WIDTH, max(1, round(_WIDTH * rgb.shape[0] / rgb.shape[1])))
    picture = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    colours = picture[..., channels]
    dark = cv2.erode(colours.min(axis=2), _PATCH)
    haziest = colours[dark >= np.percentile(dark, 99.9)]
    veil = np.maximum(haziest[haziest.sum(axis=1).argmax()], 1 / 255)
    transmission = 1 - 0.95 * cv2.erode((colours / veil).min(axis=2), _PATCH)
    guide = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    slope, offset = local_fit(guide, transmission, radius=30, smoothing=1e-3)
    return -np.log(np.clip(slope * guide + offset, 0.1, 0.99))
