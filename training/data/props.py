"""What stands, hangs and swims in front of the seabed, placed where a camera will see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from training.data.solids import Solid

_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Stage:
    rng: np.random.Generator
    origin_m: np.ndarray
    rays: np.ndarray
    """3 x pixels"""
    depth_m: np.ndarray
    """Of the bare seabed, for each ray."""

    def spot(self, on_ground: bool = False) -> tuple[np.ndarray, float]:
        """A point in view, in the water or on the seabed, and its depth. Sizes go by that, so that things show."""
        ground = np.flatnonzero(self.depth_m < 12)
        on_ground &= bool(ground.size)
        ray = self.rng.choice(ground) if on_ground else self.rng.integers(len(self.depth_m))
        free_m = min(self.depth_m[ray], 2.5 * np.median(self.depth_m[ground[::50]]) if ground.size else 8, 20)
        depth_m = self.depth_m[ray] if on_ground else max(0.3, free_m * self.between(0.25, 0.9))
        return self.origin_m + self.rays[:, ray] * depth_m, float(depth_m)

    def between(self, least: float, most: float) -> float:
        return float(np.exp(self.rng.uniform(np.log(least), np.log(most))))

    def colour(self, variety: float = 0.3) -> np.ndarray:
        return np.minimum(self.between(0.05, 0.8) * np.exp(self.rng.normal(0, variety, 3)) * (1, 0.92, 0.75), 0.95)

    def heading(self, climb: float) -> np.ndarray:
        direction = self.rng.normal(size=3) * (1, 1, climb)
        return direction / np.linalg.norm(direction)

    def turned(self, half_sizes_m: np.ndarray, tilt: float) -> np.ndarray:
        yaw, lean = _UP * self.rng.uniform(0, 2 * np.pi), self.rng.normal(0, tilt, 3)
        return cv2.Rodrigues(lean)[0] @ cv2.Rodrigues(yaw)[0] * half_sizes_m


def _line(stage: Stage, chain: bool) -> Iterator[Solid]:
    """Taut from below to above, or slung across the view."""
    (middle_m, depth_m), colour = stage.spot(), stage.colour(0.5)
    radius_m = depth_m * (stage.between(0.012, 0.04) if chain else stage.between(0.004, 0.022))
    along = stage.heading(stage.between(0.3, 8)) * depth_m * stage.rng.uniform(0.6, 1.5)
    sag = _UP * depth_m * stage.rng.uniform(0, 0.4)
    knots_m = [middle_m + along * share + sag * share**2 for share in np.linspace(-1, 1, 9)]
    for start_m, end_m in pairwise(knots_m):
        yield Solid.between(start_m, end_m, radius_m, colour, chain)


def rope(stage: Stage) -> Iterator[Solid]:
    return _line(stage, chain=False)


def chain(stage: Stage) -> Iterator[Solid]:
    return _line(stage, chain=True)


def pilings(stage: Stage) -> Iterator[Solid]:
    (foot_m, depth_m), colour = stage.spot(), stage.colour(0.2)
    radius_m, step_m = depth_m * stage.between(0.008, 0.1), stage.heading(0) * depth_m * stage.rng.uniform(0.3, 0.8)
    for index in range(stage.rng.integers(1, 5)):
        upright_m = (_UP + stage.rng.normal(0, 0.04, 3)) * 12
        yield Solid.between(foot_m + index * step_m - upright_m, foot_m + index * step_m + upright_m, radius_m, colour)


def pipe(stage: Stage) -> Iterator[Solid]:
    middle_m, depth_m = stage.spot(on_ground=True)
    radius_m, along_m = depth_m * stage.between(0.015, 0.1), stage.heading(0.03) * 15
    middle_m = middle_m + _UP * radius_m
    yield Solid.between(middle_m - along_m, middle_m + along_m, radius_m, stage.colour())


def kelp(stage: Stage) -> Iterator[Solid]:
    colour, current = np.array([0.2, 0.17, 0.04]) * stage.between(0.3, 1.5), stage.heading(0.3)
    for _ in range(stage.rng.integers(2, 7)):
        tip_m, depth_m = stage.spot(on_ground=True)
        length_m = depth_m * stage.between(0.04, 0.13)
        for _ in range(7):
            foot_m, tip_m = tip_m, tip_m + (_UP + 0.2 * current + stage.rng.normal(0, 0.12, 3)) * length_m
            yield Solid.between(foot_m, tip_m, 0.05 * length_m, colour)
            blade_m = stage.turned(np.array([0.9, 0.02, 0.2]) * length_m, 0.6)
            yield Solid("ball", tip_m + blade_m[:, 0], blade_m, colour * stage.between(0.7, 1.5))


def reef(stage: Stage) -> Iterator[Solid]:
    """Heads of coral, some with branches."""
    for _ in range(stage.rng.integers(3, 12)):
        (foot_m, depth_m), colour = stage.spot(on_ground=True), stage.colour(0.5)
        size_m, branched = min(depth_m * stage.between(0.04, 0.16), 0.8), stage.rng.uniform() < 0.4
        for _ in range(9):
            reach_m = (stage.heading(0.7) + 0.7 * _UP) * size_m
            lump_m = stage.turned(size_m * stage.rng.uniform(0.25, 0.7, 3), 0.5)
            yield (
                Solid.between(foot_m, foot_m + reach_m, 0.08 * size_m, colour)
                if branched
                else Solid("ball", foot_m + 0.6 * reach_m, lump_m, colour, 1.5)
            )


def fish(stage: Stage) -> Iterator[Solid]:
    (school_m, depth_m), colour = stage.spot(), stage.colour(0.6)
    body_m = stage.turned(np.array([1, 0.16, stage.rng.uniform(0.25, 0.6)]) * depth_m * stage.between(0.03, 0.15), 0.2)
    for _ in range(round(stage.between(1, 14))):
        centre_m = school_m + stage.rng.normal(0, 0.17 * depth_m, 3)
        yield Solid("ball", centre_m, body_m, colour, 0.5)
        yield Solid("ball", centre_m - 1.05 * body_m[:, 0], body_m * (0.22, 0.2, 0.8), colour, 0.5)


def wall(stage: Stage) -> Iterator[Solid]:
    """A quay, a block or a wreck's plate. Some are blank, which must not pass for open water."""
    middle_m, depth_m = stage.spot(on_ground=stage.rng.uniform() < 0.6)
    half_sizes_m = depth_m * np.array([stage.between(0.15, 4), 0.08, stage.between(0.15, 3)])
    yield Solid("slab", middle_m, stage.turned(half_sizes_m, 0.08), stage.colour(0.15), stage.between(0.05, 1.5))


def hull(stage: Stage) -> Iterator[Solid]:
    keel_m, depth_m = stage.spot()
    half_axes_m = stage.turned(np.array([4, 0.8, 0.7]) * depth_m * stage.between(0.4, 1.2), 0.05)
    yield Solid("ball", keel_m + 0.95 * half_axes_m[:, 2], half_axes_m, stage.colour(0.4), stage.between(0.1, 1.2))


Prop = Callable[[Stage], Iterator[Solid]]
THIN: dict[Prop, float] = {rope: 0.6, chain: 0.3, pilings: 0.3}
ALL: dict[Prop, float] = {
    rope: 0.4,
    chain: 0.2,
    pilings: 0.25,
    pipe: 0.12,
    kelp: 0.12,
    reef: 0.35,
    fish: 0.25,
    wall: 0.2,
    hull: 0.08,
}
"""How many of each a scene has, on average."""


def random_solids(stage: Stage, props: dict[Prop, float]) -> list[Solid]:
    return [solid for prop, mean in props.items() for _ in range(stage.rng.poisson(mean)) for solid in prop(stage)]
