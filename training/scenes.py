"""Scenes with true depth, in air or rendered, that are put under random water as they are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from training.cache import cached, in_workers
from training.data.augment import random_view
from training.data.faults import random_faults, with_glow, with_silt
from training.data.folders import describe, list_rgbd
from training.data.seabed import random_scenes
from training.data.staged import VIEWS_PER_TERRAIN, staged_scenes
from training.data.tanks import random_tank
from training.data.water import random_water, submerge, typical_depth
from training.run import Run
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgbd
from uw_depth_ros.errors import InputError

_FARTHEST = 5
"""Open water is taught as this many times the scene's typical depth, at most."""
_CLEAR_ENOUGH_M = 6.0
"""In water that one cannot see through for this far, nothing is open: a wall could stand just out of sight."""


@dataclass
class SceneSettings:
    rgbd: list[str] = field(default_factory=list)
    """Folders of in-air RGB-D."""
    held_out: int = 0
    """How many of the last RGB-D pairs to leave out, for testing."""
    rendered: int = 1200
    """How many seabed views to render."""
    rendered_share: float = 0.45
    staged: bool = False
    """Whether those have props and caustics, and level and high views too."""
    tank_share: float = 0.0
    """Of the draws, those that show a tiled tank instead."""

    def __post_init__(self) -> None:
        if self.rendered < 0 or not 0 <= self.rendered_share <= 1:
            raise InputError("scenes.rendered cannot be negative, and scenes.rendered_share lies between 0 and 1")
        if not self.rgbd and not self.rendered:
            raise InputError("there are no scenes: set scenes.rgbd or scenes.rendered")

    def pairs(self) -> list[Path]:
        """The RGB-D pictures to train on."""
        paths = list_rgbd(self.rgbd) if self.rgbd else []
        if paths and not 0 <= self.held_out < len(paths):
            raise InputError(f"scenes.held_out must leave some of the {len(paths)} RGB-D pairs")
        return paths[: len(paths) - self.held_out]


def stored_size(size: Size) -> Size:
    """Pictures are kept a quarter larger than the network's input, which leaves room to crop."""
    return size[0] * 5 // 4, size[1] * 5 // 4


def resized(rgb: RgbImage, depth_m: np.ndarray, size: Size) -> tuple[RgbImage, np.ndarray]:
    depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), depth_m.astype(np.float16)


def within_sight(depth_m: np.ndarray, typical_m: float) -> np.ndarray:
    return np.minimum(depth_m, _FARTHEST * typical_m)


def staged_rows(
    count: int, size: Size, run: Run, photos: Sequence[RgbImage], lens: Camera | None = None, cut_out: bool = False
) -> Iterator[tuple[RgbImage, np.ndarray]]:
    """Each terrain has a seed of its own, so that the number of workers changes nothing."""

    def views(first: int) -> list[tuple[RgbImage, np.ndarray]]:
        rng = np.random.default_rng([run.settings.seed, cut_out, first])
        scenes = staged_scenes(rng, min(VIEWS_PER_TERRAIN, count - first), size, photos, lens, cut_out)
        return [resized(each.rgb, each.depth_m, size) for each in scenes]

    return chain.from_iterable(in_workers(views, range(0, count, VIEWS_PER_TERRAIN), run))


class Scenes:
    def __init__(
        self, settings: SceneSettings, size: Size, run: Run, photos: Sequence[RgbImage] = (), lens: Camera | None = None
    ) -> None:
        """`photos` lend their textures to the rendered seabeds. With a `lens`, those keep to its field of view."""
        self._size, stored = size, stored_size(size)
        self._smallest_crop = 0.95 if lens else 0.65
        self._sources: list[list[np.ndarray]] = []
        self._rendered_share, self._tank_share, self._photos = settings.rendered_share, settings.tank_share, photos
        names = []
        if paths := settings.pairs():
            pairs = (resized(*read_rgbd(path), stored) for path in paths)
            self._sources.append(cached(run, ("rgbd", "rgbd_depth"), len(paths), lambda: pairs))
            names.append(describe(paths))
        if settings.rendered:
            if settings.staged:
                rendered = staged_rows(settings.rendered, stored, run, photos, lens)
            else:
                views = random_scenes(np.random.default_rng(run.settings.seed), settings.rendered, stored, photos, lens)
                rendered = (resized(*view, stored) for view in views)
            self._sources.append(cached(run, ("rendered", "rendered_depth"), settings.rendered, lambda: rendered))
            names.append(f"rendered seabed ({settings.rendered})")
        self.description = ", ".join(names + ["rendered tanks"] * bool(settings.tank_share))

    def __len__(self) -> int:
        return sum(len(images) for images, _ in self._sources)

    def draw_in_air(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        if self._tank_share and rng.uniform() < self._tank_share:
            return random_tank(rng, self._size, self._photos)
        images, depths = self._sources[-1 if rng.uniform() < self._rendered_share else 0]
        index = rng.integers(len(images))
        return random_view(images[index], depths[index], self._size, rng, self._smallest_crop)

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        """An underwater picture with two planes: depth, never farther than one can see, and 1 for open water."""
        rgb, depth_m = self.draw_in_air(rng)
        typical_m = typical_depth(depth_m)
        water = random_water(rng, typical_m)
        rgb = submerge(rgb, depth_m, water, rng)
        if water.lamp_share:
            rgb = with_glow(rgb, depth_m, rng)
        lit_m = water.visibility_m * (1 - water.lamp_share)
        is_open = (depth_m > 0.8 * water.visibility_m) & (lit_m > _CLEAR_ENOUGH_M)
        depth_m = np.minimum(within_sight(depth_m, typical_m), water.visibility_m)
        if rng.uniform() < 0.07:
            rgb, thickness = with_silt(rgb, rng)
            is_open &= thickness < 0.3
        return random_faults(rgb, rng), cv2.merge([depth_m.astype(np.float32), is_open.astype(np.float32)])
