"""Whether a picture shows anything. A network answers even for a black frame, and that answer is invented."""

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage

_GRID = (32, 24)
_MIN_DETAIL = 0.6
"""In grey levels. Coarse cells average out sensor noise, and the Laplacian ignores a lamp's smooth glow."""


def blindness(view: RgbImage) -> str | None:
    """'black', 'saturated' or 'featureless' (silt, or open water alone); None for a picture with detail."""
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32)
    cells = cv2.resize(grey, _GRID, interpolation=cv2.INTER_AREA)
    detail = np.abs(cv2.Laplacian(cells, -1)[1:-1, 1:-1]).ravel() / 4
    # The tenth strongest cell, so that a few specks of marine snow do not count as a scene.
    if np.partition(detail, -10)[-10] >= _MIN_DETAIL:
        return None
    brightness = cells.mean()
    return "black" if brightness < 16 else "saturated" if brightness > 240 else "featureless"
