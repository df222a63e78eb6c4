"""Where depth is +Inf. To call a wall open water wrecks a vehicle, so the network's word alone is not enough."""

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.visibility import contrast, textured

SURE = 0.5
OPEN_TO_M = 20
"""A surface that is measured nearer than this, in what looks like open water, shows that it is not."""
_LEAST_CONTRAST = 4.0
_SMALLEST_GAP = np.ones((7, 7), np.uint8)
"""Smaller gaps are the tiles of a blue wall, or the meshes of a net."""
_RIM, _MOST_TEXTURED = np.ones((17, 17), np.uint8), 0.5
"""Water is smooth, away from the things at its rim. SUIM's masks, and so the network, call a pool's walls water."""
_DARK_FRAME, _DARK_PIXEL = 45, 16
"""In levels of the brightest channel."""


def open_water(chance: np.ndarray, view: RgbImage, hidden: np.ndarray | None) -> np.ndarray | None:
    """The pixels that the network is sure of, if the frame shows that light gets through the water."""
    sure = chance > SURE
    if not sure.any():
        return None
    light = max(cv2.mean(view, None if hidden is None else (~hidden).view(np.uint8)))
    if light < _DARK_FRAME or contrast(view, hidden) < _LEAST_CONTRAST:
        return None
    wide = cv2.morphologyEx(sure.view(np.uint8), cv2.MORPH_OPEN, _SMALLEST_GAP).view(bool)
    inner = cv2.erode((wide if hidden is None else wide & ~hidden).view(np.uint8), _RIM).view(bool)
    if inner.any() and textured(view, size_of(view))[inner].mean() > _MOST_TEXTURED:
        return None
    return wide & (cv2.inRange(view, (0,) * 3, (_DARK_PIXEL,) * 3) == 0)
