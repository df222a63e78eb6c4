"""Depth with less flicker: each frame blended with the last result, which optical flow carries along."""

from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from uw_depth_ros.core.camera import pixel_grid
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.depth import Depth

_FLOW_SIZE = (128, 96)
_NEW_SHARE = 0.3
_FLICKER, _NEWS = 0.08, 0.2
"""A relative change of depth below the first is flicker. One above the second is taken whole, at once."""
_SAME_LEVELS, _OTHER_LEVELS = 10, 30
"""The same for the picture, in grey levels that the flow does not explain."""


class Steadier:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._last: tuple[np.ndarray, Depth] | None = None

    def forget(self) -> None:
        self._last = None

    def steady(self, depth: Depth) -> Depth:
        grey = cv2.resize(cv2.cvtColor(depth.view, cv2.COLOR_RGB2GRAY), _FLOW_SIZE, interpolation=cv2.INTER_AREA)
        if self._last and self._last[1].warp is depth.warp and not depth.blindness:
            depth = self._blended(grey, depth, *self._last)
        self._last = grey, depth
        return depth

    def _blended(self, grey: np.ndarray, depth: Depth, last_grey: np.ndarray, last: Depth) -> Depth:
        size = depth.fine.shape[::-1]
        flow = self._flow.calc(grey, last_grey, None)
        unexplained = cv2.blur(cv2.absdiff(grey, _carried(last_grey, _pixels(_FLOW_SIZE) + flow)), (5, 5)).astype(
            np.float32
        )
        if unexplained.mean() > _SAME_LEVELS:  # another scene
            return depth
        by_picture = cv2.resize((unexplained - _SAME_LEVELS) / (_OTHER_LEVELS - _SAME_LEVELS), size)
        sources = _pixels(size) + cv2.resize(cv2.transform(flow, np.diag(np.divide(size, _FLOW_SIZE))), size)

        def blend(new_m: np.ndarray, last_m: np.ndarray) -> np.ndarray:
            with np.errstate(invalid="ignore"):
                change_m = _carried(last_m, sources) - new_m
                news = np.maximum((np.abs(change_m) / new_m - _FLICKER) / (_NEWS - _FLICKER), by_picture)
                kept_m = change_m * ((1 - _NEW_SHARE) * (1 - news.clip(0, 1)))
            return new_m + cv2.patchNaNs(kept_m, 0)  # unknown and open water neither linger nor are filled in

        return replace(depth, coarse=blend(depth.coarse, last.coarse), fine=blend(depth.fine, last.fine))


@lru_cache(maxsize=4)
def _pixels(size: Size) -> np.ndarray:
    return pixel_grid(size).reshape(*size[::-1], 2).astype(np.float32)


def _carried(picture: np.ndarray, sources: np.ndarray) -> np.ndarray:
    return cv2.remap(picture, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
