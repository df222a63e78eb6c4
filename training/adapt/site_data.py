"""What the flight model learns a site from: its captures, and rendered scenes in its water."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from omegaconf import MISSING

from training.adapt.site import SiteFrame
from training.adapt.site_water import fine_tuned_translator
from training.cache import cached
from training.data.augment import random_view
from training.depth.labels import labelled
from training.run import Run
from training.scenes import Scenes, SceneSettings
from training.translated_scenes import TranslatedScenes
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.errors import InputError


@dataclass
class SiteSettings:
    teacher: str = MISSING
    teacher_share: float = 0.6
    """Of each label. The rest is the starting model's own depth: the two err in different ways."""
    capture_share: float = 0.5
    translated_share: float = 0.3
    """Scenes with true depth in the site's water, and the captures' variants. The rest is in physical water."""
    fine_tune: list[str] = field(default_factory=list)
    """Overrides of the translator recipe."""
    scenes: SceneSettings = field(default_factory=SceneSettings)

    def check(self) -> None:
        if not 0 < self.teacher_share <= 1:
            raise InputError("teacher_share must be above 0, and at most 1")
        if min(self.capture_share, self.translated_share) < 0 or self.capture_share + self.translated_share > 1:
            raise InputError("capture_share and translated_share are shares of one batch, so at most 1 together")


class SiteData:
    def __init__(self, settings: SiteSettings, frames: Sequence[SiteFrame], start: DepthEstimator, run: Run) -> None:
        self._settings, self._frames, self._size = settings, frames, start.model.size
        views = [frame.view for frame in frames]

        def rows() -> list[tuple[np.ndarray]]:
            taught, share = labelled(views, settings.teacher, run), settings.teacher_share
            labels_m = [
                frame.at_size(label_m) ** share
                * frame.at_size(start.raw_outputs(start.estimate(rgb).view)["fine"]) ** (1 - share)
                for frame, (rgb, label_m) in zip(frames, taught, strict=True)
            ]
            return [
                (np.dstack([label_m, _open_water(frame, start)]).astype(np.float16),)
                for frame, label_m in zip(frames, _in_true_metres(frames, labels_m), strict=True)
            ]

        (self._truths,) = cached(run, ("labels",), len(frames), rows)
        self._scenes = Scenes(settings.scenes, self._size, run, views, frames[-1].pinhole)
        if settings.translated_share:
            self._translated = TranslatedScenes(
                self._scenes, fine_tuned_translator(views, settings.fine_tune, run), run
            )

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        choice, index = rng.uniform() - self._settings.capture_share, int(rng.integers(len(self._frames)))
        rgb, variants = self._frames[index].view, self._frames[index].variants
        if choice >= self._settings.translated_share:
            return self._scenes.draw(rng)
        if choice >= 0:
            if not variants or rng.uniform() > 0.2:
                return self._translated.draw(rng)
            rgb = variants[rng.integers(len(variants))]
        return random_view(rgb, self._truths[index], self._size, rng, smallest=0.9)


def _open_water(frame: SiteFrame, start: DepthEstimator) -> np.ndarray:
    """0 wherever the starting model saw a surface. Left untaught, the site's far ground drifts into open water."""
    return np.where(start.estimate(frame.view).fine_at_input_size() == np.inf, np.nan, 0)


def _in_true_metres(frames: Sequence[SiteFrame], labels_m: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The labels, fitted to the measurements. A frame with none takes the others' typical scale."""
    corrections = [frame.correction(label_m) for frame, label_m in zip(frames, labels_m, strict=True)]
    typical = float(np.median([np.median(each) for each in corrections if each is not None] or [0]))
    return [
        label_m * np.exp(typical if each is None else each) for label_m, each in zip(labels_m, corrections, strict=True)
    ]
