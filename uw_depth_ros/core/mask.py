"""The part of the picture that shows the vehicle itself: a gripper, a frame, a lamp."""

import os
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.warp import Warp
from uw_depth_ros.errors import InputError


class Mask:
    def __init__(self, path: str | Path) -> None:
        """The file is black on the vehicle and white elsewhere, at any resolution of the camera's shape."""
        self._path = Path(os.path.expanduser(path))
        self._hidden = (cv2.cvtColor(read_rgb(self._path), cv2.COLOR_RGB2GRAY) < 128).astype(np.uint8) * 255
        if not 0 < self._hidden.mean() < 0.6 * 255:
            raise InputError(
                f"{path}: {self._hidden.mean() / 255:.0%} of this mask is black: "
                "paint the vehicle's own parts black, under 60% of the picture, and the rest white"
            )
        self.hidden = lru_cache(maxsize=4)(self._through)

    def _through(self, warp: Warp) -> np.ndarray:
        (rows, columns), (width, height) = self._hidden.shape, warp.image_size
        if abs(columns / rows * height / width - 1) > 0.02:
            raise InputError(f"{self._path}: the mask is {columns}x{rows}, another shape than the camera's picture")
        view = warp.to_pinhole(cv2.resize(self._hidden, warp.image_size))
        # Widened, since the network smears a near part's depth over the pixels beside it.
        return np.asarray(cv2.dilate(view, np.ones((7, 7), np.uint8)) > 0)
