"""Whether a picture shows anything. A network answers even for a black frame, and that answer is invented."""

import cv2
import numpy as np

from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage

_VIEW, _GRID = (256, 192), (32, 24)
_MIDDLE = np.s_[3:-3, 5:-5]
"""Burned-in captions and black bars lie outside these cells."""
_DARK = 32
# In grey levels. Coarse cells average out most sensor noise, and the Laplacian ignores a lamp's smooth glow.
_MIN_DETAIL = 0.5
_MORE_THAN_NOISE = 4.0


def blindness(view: RgbImage, hidden: np.ndarray | None = None) -> str | None:
    """'black', 'saturated' or 'featureless' (silt, or open water alone); None for a picture with detail."""
    grey = _grey(view)
    detail = _strongest(grey, hidden)
    brightness = cv2.mean(grey[4::8, 4::8][_MIDDLE])[0]
    # In the dark a camera turns up its gain, and then its noise has no such bound.
    if detail >= _MORE_THAN_NOISE and brightness >= _DARK:
        return None
    grain = float((grey.astype(np.float32) - cv2.blur(grey, (5, 5))).std())
    if detail >= max(_MIN_DETAIL, 0.55 * grain):
        return None
    return "black" if brightness < _DARK else "saturated" if brightness > 240 else "featureless"


def contrast(view: RgbImage, hidden: np.ndarray | None = None) -> float:
    """How plainly the picture shows anything, in grey levels. It fades with murk."""
    return _strongest(_grey(view), hidden)


def textured(view: RgbImage, size: Size) -> np.ndarray:
    """Where there is detail close by, other than sensor noise and marine snow."""
    grey = _grey(view)
    grain = float(np.median(cv2.absdiff(grey, cv2.medianBlur(grey, 3))[::5, ::5]))
    strong = _detail(grey, (64, 48)) > 2 * _MIN_DETAIL + grain
    # A speck stirs the five cells around it at most; an edge or a texture stirs more.
    share = cv2.blur(strong.astype(np.float32), (5, 5))
    return np.asarray(cv2.resize(share, size) > 0.22)


def _grey(view: RgbImage) -> np.ndarray:
    return cv2.resize(cv2.cvtColor(view, cv2.COLOR_RGB2GRAY), _VIEW)


def _strongest(grey: np.ndarray, hidden: np.ndarray | None) -> float:
    strength = _detail(grey, _GRID)
    if hidden is not None:  # a gripper stays sharp in the thickest silt
        strength[cv2.dilate(cv2.resize(hidden.astype(np.float32), _GRID, interpolation=cv2.INTER_AREA), None) > 0] = 0
    # The tenth strongest cell, so that a few large flakes do not count as a scene.
    return float(np.partition(strength[_MIDDLE].ravel(), -10)[-10])


def _detail(grey: np.ndarray, grid: Size) -> np.ndarray:
    """What each cell shows both with and without its bright specks: taking them out turns noise into blotches."""
    opened = cv2.morphologyEx(cv2.medianBlur(grey, 3), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    cells = (cv2.resize(each.astype(np.float32), grid, interpolation=cv2.INTER_AREA) for each in (grey, opened))
    return np.minimum(*(np.abs(cv2.Laplacian(each, -1)) for each in cells)) / 4
