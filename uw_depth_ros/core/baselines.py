"""Depth without learning, to hold a model against."""

import numpy as np

from uw_depth_ros.core.encodings import RgbImage


def ramp(rgb: RgbImage) -> np.ndarray:
    """4 m at the top and 1 m at the bottom, whatever the picture shows."""
    rows, columns = rgb.shape[:2]
    return np.repeat(np.linspace(4, 1, rows, dtype=np.float32)[:, None], columns, axis=1)
