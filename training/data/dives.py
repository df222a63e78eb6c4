"""Rendered dives: frames that follow one another, with exact depth and what a sounder would hear."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from training.data.seabed import View, highest_near, render
from training.data.terrain import random_terrain
from training.data.water import Water, submerge
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage

DIVE_FOV_DEG = 75.0
BLUE = Water(np.array([0.42, 0.2, 0.18]), 0.2, np.array([0.02, 0.17, 0.27]), np.array([0.7, 1, 1]), 0, 0.25)


@dataclass
class Dive:
    """A steady swim that weaves a little."""

    frames: int
    seed: int = 6
    step_m: float = 0.02
    sideways: float = 0
    """A current's drift for each metre ahead. The seabed repeats after 16 m, so a long dive needs some."""
    clearance_m: float = 0.7
    """Above the highest rock on the way."""
    pitch_deg: float = 27
    slope_deg: float = 0
    """How steeply the seabed rises ahead of the level vehicle, which climbs with it."""
    relief: float = 1
    """1 is a field of dunes and boulders, and 0 is flat."""
    lane_m: float = 0
    """Another lane is another dive at the same site."""
    water: Water = BLUE

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng(self.seed)
        terrain = random_terrain(self._rng)
        self._terrain = replace(terrain, height_m=terrain.height_m * self.relief)
        self._path_m = self.step_m * np.arange(self.frames)
        self._level_m = (
            max(highest_near(self._terrain, x, self.lane_m + self.sideways * x) for x in self._path_m)
            + self.clearance_m
        )

    def pictures(self, size: Size) -> Iterator[tuple[RgbImage, np.ndarray]]:
        """Through a lens of DIVE_FOV_DEG."""
        for x in self._path_m:
            rgb, depth_m = render(self._terrain, self._view(x, self.pitch_deg, DIVE_FOV_DEG), size)
            yield submerge(rgb, depth_m, self.water, self._rng), depth_m

    def ranges_m(self, pitch_deg: float, beam_deg: float) -> Iterator[float]:
        """The nearest surface in the cone of a sounder beside the camera; +Inf if there is none."""
        for x in self._path_m:
            view = self._view(x, pitch_deg, beam_deg)
            lengths = np.linalg.norm(view.rays((15, 15)), axis=0)
            inside = 1 / lengths >= np.cos(np.radians(beam_deg / 2))
            yield float((view.depth_m(self._terrain, (15, 15)) * lengths)[inside].min())

    def _view(self, x: float, pitch_deg: float, fov_deg: float) -> View:
        yaw_deg, roll_deg = 8 * np.sin(1.5 * x), 2 * np.sin(2 * x)
        return View(
            (x, self.lane_m + self.sideways * x, self._level_m), yaw_deg, pitch_deg + self.slope_deg, roll_deg, fov_deg
        )


def dive(frames: int, size: Size) -> Iterator[tuple[RgbImage, np.ndarray]]:
    return Dive(frames).pictures(size)
