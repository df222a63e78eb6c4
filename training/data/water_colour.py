"""Whether a photo shows blue or green water."""

from pathlib import Path

import cv2

from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.translator import WATERS

_MARGIN = 12
"""8-bit levels by which mean blue and mean green must differ."""


def water_colour(path: Path, rgb: RgbImage) -> str | None:
    """A folder named blue or green decides, then RUIE's published class, then the pixels. None is neither."""
    if path.parent.name.lower() in WATERS:
        return path.parent.name.lower()
    if path.name.startswith("uccs_"):
        published = path.stem.split("_")[1]
        return published if published in WATERS else None
    red, green, blue, _ = cv2.mean(rgb)
    if abs(blue - green) < _MARGIN or red > max(blue, green):
        return None
    return "blue" if blue > green else "green"
