"""A picture and its depth, restyled as if through other water."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.backends.selection import ModelRunner
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.guided_filter import local_fit
from uw_depth_ros.errors import InputError

WATERS = ("blue", "green")
_FARTHEST_M = 100.0


@dataclass(frozen=True)
class Style:
    greenness: float = 0.0
    """0 is blue water and 1 is green."""
    latent: float = 0.0
    """The free code z, from -1 to 1."""

    def __post_init__(self) -> None:
        if not 0 <= self.greenness <= 1:
            raise InputError(f"greenness must be from 0 to 1, not {self.greenness}")
        if not -1 <= self.latent <= 1:
            raise InputError(f"the latent code must be from -1 to 1, not {self.latent}")


class Translator(ModelRunner):
    def __init__(
        self, model: str | Path = "translator", backend: str = "auto", threads: int = 1, precision: str = "fp16"
    ) -> None:
        super().__init__(model, backend, threads, precision, "translator", {"image", "depth", "style"}, {"translated"})

    def translate(self, rgb: RgbImage, depth_m: np.ndarray, style: Style) -> RgbImage:
        """At the picture's size. `depth_m` covers the same view, at any resolution, and may have gaps."""
        size, model_size = size_of(rgb), self.model.size
        view = cv2.resize(rgb, model_size, interpolation=cv2.INTER_AREA)
        inputs = {
            "image": view[None],
            "depth": cv2.resize(_without_gaps(depth_m), model_size, interpolation=cv2.INTER_AREA)[None, None],
            "style": np.array([[1 - style.greenness, style.greenness, style.latent]], np.float32),
        }
        translated = self.backend.run(inputs)["translated"][0]
        if size[0] <= model_size[0] and size[1] <= model_size[1]:
            return cv2.resize(translated, size, interpolation=cv2.INTER_AREA)
        return _with_detail(translated, view, rgb)


def _without_gaps(depth_m: np.ndarray) -> np.ndarray:
    known = depth_m > 0
    if not known.any():
        raise InputError("the depth is unknown everywhere, so there is nothing to put water in front of")
    depth_m = np.minimum(depth_m, _FARTHEST_M).astype(np.float32)
    return depth_m if known.all() else np.where(known, depth_m, np.median(depth_m[known]))


def _with_detail(translated: RgbImage, view: RgbImage, rgb: RgbImage) -> RgbImage:
    """Enlarge, and put back the detail that the model's size cannot hold, dimmed as the model dimmed coarser detail."""
    size = size_of(rgb)
    slope = local_fit(view.astype(np.float32), translated.astype(np.float32), radius=3, smoothing=10)[0].clip(0, 1.5)
    detail = cv2.subtract(rgb, cv2.resize(view, size), dtype=cv2.CV_32F)
    detail *= cv2.resize(slope, size)
    return cv2.add(cv2.resize(translated, size), detail, dtype=cv2.CV_8U)
