"""Depth as a picture for people."""

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage

NEAR_M, FAR_M = 0.3, 12.0
_UNKNOWN_RGB = (128, 128, 128)
_OPEN_WATER_RGB = (0, 0, 0)
_PALETTE = cv2.applyColorMap(np.arange(255, -1, -1, dtype=np.uint8)[:, None], cv2.COLORMAP_TURBO)[..., ::-1].copy()
_PALETTE[254], _PALETTE[255] = _OPEN_WATER_RGB, _UNKNOWN_RGB


def colour_depth(depth_m: np.ndarray, near_m: float = NEAR_M, far_m: float = FAR_M) -> RgbImage:
    """Red is near and blue far, on a fixed log scale so that a colour keeps its meaning. Grey is unknown."""
    index = np.log(np.clip(depth_m, near_m, far_m) / near_m) * float(253 / np.log(far_m / near_m))
    index[depth_m == np.inf] = 254
    index[np.isnan(depth_m)] = 255
    return cv2.LUT(cv2.cvtColor(index.astype(np.uint8), cv2.COLOR_GRAY2RGB), _PALETTE)


def contact_sheet(rows: list[list[RgbImage]]) -> RgbImage:
    """A grid of pictures, each at the size of the first. Short rows end in black."""
    (height, width), count = rows[0][0].shape[:2], max(map(len, rows))
    padded = ([*row, *[np.zeros_like(rows[0][0])] * (count - len(row))] for row in rows)
    return np.vstack([np.hstack([cv2.resize(picture, (width, height)) for picture in row]) for row in padded])


def thumbnail(rgb: RgbImage) -> RgbImage:
    rows, columns = rgb.shape[:2]
    size = [max(1, round(240 * length / max(rows, columns))) for length in (columns, rows)]
    return cv2.pyrDown(cv2.resize(rgb, (2 * size[0], 2 * size[1])))
