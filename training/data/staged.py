"""Seabeds with props and caustics, from any height and at any tilt: the scenes that the flight model learns from."""

from collections.abc import Iterator, Sequence

import numpy as np

from training.data import props
from training.data.drawing import Picture, add_caustics, draw_solids
from training.data.seabed import View, highest_near, render, through
from training.data.terrain import Terrain, random_terrain
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage

VIEWS_PER_TERRAIN = 12


def staged_scenes(
    rng: np.random.Generator,
    count: int,
    size: Size,
    photos: Sequence[RgbImage] = (),
    lens: Camera | None = None,
    cut_out: bool = False,
) -> Iterator[Picture]:
    """With `cut_out`, only ropes, chains and pilings, before nothing at all."""
    for index in range(count):
        if index % VIEWS_PER_TERRAIN == 0:
            terrain = random_terrain(rng, photos)
        view, size = through(lens, _random_view(terrain, rng), size)
        empty = np.full((size[1], size[0], 3), 186, np.uint8), np.full(size[::-1], np.inf, np.float32)
        rgb, depth_m = empty if cut_out else render(terrain, view, size)
        picture = Picture(rgb, depth_m, np.zeros_like(depth_m))
        stage = props.Stage(rng, np.array(view.position_m), view.rays(size), picture.depth_m.ravel().copy())
        solids = [*props.rope(stage)] if cut_out and rng.uniform() < 0.4 else []
        draw_solids(
            picture, solids + props.random_solids(stage, props.THIN if cut_out else props.ALL), view, terrain, rng
        )
        if rng.uniform() < 0.25:
            add_caustics(picture, view, rng)
        yield picture


def _random_view(terrain: Terrain, rng: np.random.Generator) -> View:
    x, y = rng.uniform(0, 16, 2)
    altitude_m = np.exp(rng.uniform(np.log(0.3), np.log(3 if rng.uniform() < 0.85 else 12)))
    pitch_deg = rng.uniform(*rng.choice([(-8, 15), (15, 50), (50, 90)], p=[0.3, 0.45, 0.25]))
    # A seabed on its side is a cliff.
    roll_deg = rng.normal(0, 6) if rng.uniform() < 0.88 else rng.uniform(-90, 90)
    position_m = (x, y, highest_near(terrain, x, y) + altitude_m)
    return View(position_m, rng.uniform(0, 360), pitch_deg + 2 * altitude_m, roll_deg, rng.uniform(42, 90))
