"""What the flight model learns from: photos that the teacher labels, and scenes with true depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from omegaconf import MISSING

from training.cache import cached
from training.data.augment import random_roll, random_view
from training.data.faults import with_murk, with_silt
from training.data.folders import describe, split_photos
from training.data.pasting import paste
from training.data.water import typical_depth
from training.depth.labels import labelled, teachers_data
from training.run import Run
from training.scenes import Scenes, SceneSettings, staged_rows, stored_size, within_sight
from training.translated_scenes import TranslatedScenes
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb, water_path
from uw_depth_ros.errors import InputError


@dataclass
class DataSettings:
    teacher: str = MISSING
    """A .safetensors file from the teacher recipe, or the name or folder of a Hugging Face depth model."""
    mirror_labels: bool = True
    """Whether our teacher also looks at each photo's mirror image, which takes twice as long."""
    photos: list[str] = MISSING
    """Folders of real underwater photos, without depth. A NAME.water.png marks open water in white."""
    photo_share: float = 0.6
    rolled_share: float = 0.0
    """Of the photos, those that are turned a little, as by a camera that rolls."""
    cut_outs: int = 400
    """How many sets of ropes, chains and pilings to render. A quarter of the photos get one in front."""
    scenes: SceneSettings = field(default_factory=SceneSettings)
    translated_share: float = 0.0
    """Of the scenes, those whose water is the shipped translator's."""
    physical_water: bool = True
    """For the other scenes. Without it they stay in air."""


class Photos:
    """Each with two planes: the teacher's depth, and whether it is open water, or NaN."""

    def __init__(self, name: str, paths: Sequence[Path], size: Size, settings: DataSettings, run: Run) -> None:
        self._paths, self._settings, self._run, self._name = paths, settings, run, name
        pictures = ((cv2.resize(read_rgb(path), size, interpolation=cv2.INTER_AREA),) for path in paths)
        (self.pictures,) = cached(run, (name,), len(paths), lambda: pictures)

    def truths(self) -> np.ndarray:
        size = self.pictures.shape[2:0:-1]

        def rows() -> Iterator[tuple[np.ndarray]]:
            photos, settings = map(read_rgb, self._paths), self._settings
            labels_m = labelled(photos, settings.teacher, self._run, settings.mirror_labels)
            for path, (_, label_m) in zip(self._paths, labels_m, strict=True):
                depth_m = np.exp(cv2.resize(np.log(label_m), size))
                yield (np.dstack([depth_m, _open_water(path, depth_m)]).astype(np.float16),)

        return cached(self._run, (f"{self._name}_labels",), len(self._paths), rows)[0]


class FlightData:
    """Draws a picture with two planes: depth, and whether it is open water. Each is NaN where unknown."""

    def __init__(self, settings: DataSettings, size: Size, run: Run) -> None:
        if settings.cut_outs < 1:
            raise InputError("cut_outs must be 1 or more")
        self._settings, self._size = settings, size
        # A wrong folder or teacher is named before any slow work.
        (learned, held_out), taught_on = split_photos(settings.photos), teachers_data(settings.teacher)
        settings.scenes.pairs()

        self._photos = Photos("photos", learned, stored_size(size), settings, run)
        self.held_out = Photos("held_out", held_out, size, settings, run)
        if settings.photo_share:
            self._truths = self._photos.truths()
            # Many photos are flat close-ups. Those with some depth to them teach more, so they are drawn more.
            relief = np.log(self._truths[:, ::8, ::8, 0]).std(axis=(1, 2), dtype=float).clip(0.1, 0.5)
            self._chances = relief / relief.sum()
        textures = list(self._photos.pictures)
        self._scenes = Scenes(settings.scenes, size, run, textures)
        rows = staged_rows(settings.cut_outs, size, run, textures, cut_out=True)
        self._cut_outs = cached(run, ("cut_outs", "cut_out_depth"), settings.cut_outs, lambda: rows)
        if settings.translated_share:
            self._translated = TranslatedScenes(self._scenes, "translator", run)
        self.description = (
            f"model-labelled photos: {describe(learned)}; true depth: {self._scenes.description}; teacher: {taught_on}"
        )

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        if rng.uniform() < self._settings.photo_share:
            return self._photo(rng)
        if rng.uniform() < self._settings.translated_share:
            return self._translated.draw(rng)
        if self._settings.physical_water:
            return self._scenes.draw(rng)
        rgb, depth_m = self._scenes.draw_in_air(rng)
        return rgb, within_sight(depth_m, typical_depth(depth_m))

    def _photo(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        index = rng.choice(len(self._truths), p=self._chances)
        rgb, truth = random_view(self._photos.pictures[index], self._truths[index], self._size, rng)
        if rng.uniform() < self._settings.rolled_share:
            rgb, truth = random_roll(rgb, truth, rng)
        if rng.uniform() < 0.25:
            index = int(rng.integers(self._settings.cut_outs))
            thing, thing_m = (each[index] for each in self._cut_outs)
            paste(rgb, truth, *random_view(thing, thing_m, self._size, rng, smallest=0.85), rng)
        # What hides a wall hides open water too, and then the safe answer is that it is not open.
        if (fault := rng.uniform()) < 0.06:
            rgb, truth[..., 1] = with_murk(rgb, rng), 0
        elif fault < 0.09:
            rgb, thickness = with_silt(rgb, rng)
            truth[thickness > 0.3, 1] = 0
        return rgb, truth


def _open_water(photo: Path, depth_m: np.ndarray) -> np.ndarray:
    """Without a mask, all that is known is that the nearer things are not open water."""
    if not water_path(photo).exists():
        return np.where(depth_m < 1.3 * typical_depth(depth_m), 0, np.nan)
    return cv2.resize(read_rgb(water_path(photo))[..., 0], depth_m.shape[::-1], interpolation=cv2.INTER_AREA) / 255
