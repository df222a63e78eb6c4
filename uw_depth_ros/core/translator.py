"""A picture restyled as if through other water, or as a sonar would show it."""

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
        inputs = [{"image", "depth", "style"}, {"image"}]
        super().__init__(model, backend, threads, precision, "translator", inputs, {"translated"})
        self.takes_style = "style" in self.model.input_shapes
        """Framework 1's models take depth and a style. Framework 2's have one look, and take the picture alone."""

    def translate(self, rgb: RgbImage, depth_m: np.ndarray | None = None, style: Style | None = None) -> RgbImage:
        """At the picture's size. `depth_m` covers the same view, at any resolution, and may have gaps."""
        size, model_size = size_of(rgb), self.model.size
        view = cv2.resize(rgb, model_size, interpolation=cv2.INTER_AREA)
        inputs = {"image": view[None]}
        if self.takes_style:
            if depth_m is None or style is None:
                raise InputError(f"{self.model.path}: this translator needs the picture's depth, and a style")
            inputs["depth"] = cv2.resize(_without_gaps(depth_m), model_size, interpolation=cv2.INTER_AREA)[None, None]
            inputs["style"] = np.array([[1 - style.greenness, style.greenness, style.latent]], np.float32)
        translated = self.backend.run(inputs)["translated"][0]
        if size[0] <= model_size[0] and size[1] <= model_size[1]:
            return cv2.resize(translated, size, interpolation=cv2.INTER_AREA)
        return _with_detail(translated, view, rgb)


def _without_gaps(depth_m: np.ndarray) -> np.ndarray:
    known = depth_m > 0
    if not known.any():
        raise InputError("the depth is unknown everywhere, so there is nothing to put water in front of")
    if not known.all():
        surfaces_m = depth_m[known & (depth_m < np.inf)]
        depth_m = np.where(known, depth_m, np.median(surfaces_m) if surfaces_m.size else np.inf)
    return np.minimum(depth_m, _FARTHEST_M).astype(np.float32)


def _with_detail(translated: RgbImage, view: RgbImage, rgb: RgbImage) -> RgbImage:
    """Enlarge, and put back the detail that the model's size cannot hold, dimmed as the model dimmed coarser detail."""
    size = size_of(rgb)
    # Detail is brightness alone, so that it takes the new picture's colours, or a sonar's lack of them.
    coarse, fine = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in (view, rgb))
    guide = cv2.merge([coarse.astype(np.float32)] * 3)
    slope = local_fit(guide, translated.astype(np.float32), radius=3, smoothing=10)[0].clip(0, 1.5)
    # In small integers, since floats of a 4K frame take three times as long.
    detail = cv2.merge([cv2.subtract(fine, cv2.resize(coarse, size), dtype=cv2.CV_16S)] * 3)
    gain = cv2.resize((slope * 128).astype(np.uint8), size).astype(np.int16)
    return cv2.add(cv2.resize(translated, size), cv2.multiply(detail, gain, scale=1 / 128), dtype=cv2.CV_8U)
