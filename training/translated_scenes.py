"""Scenes with true depth, put under water by a framework 1 translator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from training.cache import cached
from training.data.augment import random_view
from training.data.water import typical_depth
from training.run import Run
from training.scenes import Scenes, within_sight
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.translator import Style, Translator


class TranslatedScenes:
    def __init__(self, scenes: Scenes, model: str | Path, run: Run) -> None:
        count = min(2 * len(scenes), 2000)

        def rows() -> Iterator[tuple[RgbImage, np.ndarray]]:
            translator, rng = (
                Translator(model, "onnxruntime", torch.get_num_threads()),
                np.random.default_rng(run.settings.seed),
            )
            for index in range(count):
                rgb, depth_m = scenes.draw_in_air(rng)
                translated = translator.translate(rgb, depth_m, Style(index % 2, rng.uniform(-1, 1)))
                yield translated, within_sight(depth_m, typical_depth(depth_m)).astype(np.float16)

        self._pictures, self._depths_m = cached(run, ("translated", "translated_depth"), count, rows)

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        rgb, depth_m = self._pictures[index := rng.integers(len(self._pictures))], self._depths_m[index]
        return random_view(rgb, depth_m, size_of(rgb), rng, smallest=0.95)
