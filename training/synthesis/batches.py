"""What framework 1 trains on: in-air RGB-D, unpaired underwater photos, and random styles."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from training.cache import cached
from training.data.augment import random_view
from training.data.folders import describe, list_photos
from training.data.water import random_water, submerge, typical_depth
from training.data.water_colour import water_colour
from training.run import Run
from training.scenes import Scenes, SceneSettings, stored_size
from training.tensors import stacked
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.core.translator import WATERS
from uw_depth_ros.errors import InputError

_MAX_TARGET_FRAMES = 2000


@dataclass
class DataSettings:
    scenes: SceneSettings = field(default_factory=SceneSettings)
    photos: list[str] = field(default_factory=list)
    labelled_share: float = 1.0
    """The share of photos whose class is used. D_u labels the rest."""
    target: str = ""
    """Unlabelled pictures of one site, in a folder, video or bag, that stand in for `photos`."""
    submerged_share: float = 0.0
    """The share of scenes put under physical water first, which teaches G_u to restyle underwater frames too."""
    continuous: bool = False
    """Colour codes anywhere between blue and green, in place of a class."""
    latent: bool = True
    """False holds z at 0."""
    size: list[int] = field(default_factory=lambda: [256, 256])
    """The width and height that pictures are resized to."""
    patch: list[int] = field(default_factory=lambda: [128, 128])

    def __post_init__(self) -> None:
        if len(self.size) != 2 or len(self.patch) != 2 or any(np.greater(self.patch, self.size)):
            raise InputError("data.size and data.patch are each width,height, and the patch must fit")
        if any(length < 32 or length % 32 for length in self.patch):
            raise InputError("data.patch must be in multiples of 32")
        if not 0 < self.labelled_share <= 1:
            raise InputError("data.labelled_share must be above 0, and at most 1")


class SynthesisData:
    def __init__(self, settings: DataSettings, run: Run, target: np.ndarray | None = None) -> None:
        self._settings = settings
        self._size: Size = (settings.size[0], settings.size[1])
        settings.scenes.pairs()  # a wrong folder is named before any slow work
        if settings.target:
            target = _target_frames(Path(settings.target).expanduser(), stored_size(self._size))
        if target is not None:
            self._photos = target
            self._labels = np.zeros((len(self._photos), 2), np.float32)
            source = f"{Path(settings.target).name or 'captures'} ({len(self._photos)})"
        else:
            paths = list_photos(settings.photos)
            rows = _classed(paths, stored_size(self._size))
            self._photos, classes = cached(run, ("photos", "classes"), len(paths), lambda: rows)
            labelled = np.random.default_rng(run.settings.seed).uniform(size=(len(paths), 1)) < settings.labelled_share
            self._labels = classes * labelled
            source = describe(
                [path for path, row in zip(paths, classes, strict=True) if row.any() or settings.labelled_share < 1]
            )
        # Labelled photos are drawn class by class. The unlabelled include those that are neither blue nor green.
        self._groups = [np.flatnonzero(member) for member in (*self._labels.T, ~self._labels.any(axis=1))]
        share = settings.labelled_share
        chances = np.array([share / 2, share / 2, 1 - share]) * [len(group) > 0 for group in self._groups]
        self._chances = np.array([0, 0, 1]) if target is not None else chances / chances.sum()
        self._scenes = Scenes(settings.scenes, self._size, run, list(self._photos))
        self.description = f"RGB-D: {self._scenes.description}; unpaired photos: {source}"

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return stacked([self._sample(rng) for _ in range(size)])

    def _sample(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        scene, depth_m = self._scenes.draw_in_air(rng)
        if rng.uniform() < self._settings.submerged_share:
            scene = submerge(scene, depth_m, random_water(rng, typical_depth(depth_m)), rng)
        clear, depth_m = self._patch(scene, depth_m, rng)
        index = rng.choice(self._groups[rng.choice(3, p=self._chances)])
        photo = self._photos[index]
        photo, _ = self._patch(*random_view(photo, np.zeros(photo.shape[:2]), self._size, rng), rng)
        green = rng.uniform() if self._settings.continuous else rng.integers(2)
        latent, other_latent = rng.uniform(-1, 1, 2) * self._settings.latent
        known = ~np.isnan(depth_m)
        return {
            "clear": clear,
            "depth_m": np.where(known, depth_m, np.float32(typical_depth(depth_m)))[None],
            "known": known[None],
            "photo": photo,
            "real_water": self._labels[index],
            "style": np.array([1 - green, green, latent], np.float32),
            "other_latent": np.array([other_latent], np.float32),
        }

    def _patch(self, rgb: RgbImage, depth_m: np.ndarray, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        width, height = self._settings.patch
        left, top = rng.integers(np.subtract(self._size, self._settings.patch) + 1)
        window = np.s_[top : top + height, left : left + width]
        return rgb[window], depth_m[window]


def _classed(paths: list[Path], size: Size) -> Iterator[tuple[RgbImage, np.ndarray]]:
    found = set()
    for path in paths:
        rgb = read_rgb(path)
        found.add(colour := water_colour(path, rgb))
        yield (
            cv2.resize(rgb, size, interpolation=cv2.INTER_AREA),
            np.array([colour == each for each in WATERS], np.float32),
        )
    if empty := [water for water in WATERS if water not in found]:
        raise InputError(f"the class {empty[0]} is empty: none of the {len(paths)} photos shows {empty[0]} water")


def _target_frames(path: Path, size: Size) -> np.ndarray:
    """Evenly spaced frames, however long the recording."""
    if path.is_dir() and any(path.rglob("site.json")):
        list_photos([str(path)])  # refuses an evaluation site
    frames: list[RgbImage] = []
    stride = 1
    for index, frame in enumerate(open_recording(path)):
        if index % stride == 0:
            frames.append(cv2.resize(frame.read(), size, interpolation=cv2.INTER_AREA))
        if len(frames) > _MAX_TARGET_FRAMES:
            frames, stride = frames[::2], stride * 2
    return np.stack(frames)
