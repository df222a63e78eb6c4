from dataclasses import replace

import numpy as np
import pytest

from training.data.drawing import Picture, draw_solids
from training.data.seabed import View, random_scenes, render
from training.data.solids import Solid
from training.data.terrain import CELLS, random_terrain
from training.data.water import random_water, submerge


@pytest.fixture(scope="module")
def flat():
    return replace(random_terrain(np.random.default_rng(0)), height_m=np.zeros((CELLS, CELLS), np.float32))


def test_depth_is_exact_along_the_optical_axis(flat):
    np.testing.assert_allclose(render(flat, View((1, 2, 1.5), 30, 90), (64, 48))[1], 1.5, atol=1e-3)
    level_m = render(flat, View((1, 2, 1.5), 30, 0, horizontal_fov_deg=90), (64, 48))[1]
    assert np.isposinf(level_m[:24]).all()
    np.testing.assert_allclose(level_m[28:, 5], 1.5 * 32 / (np.arange(28, 48) - 23.5), rtol=1e-3)


def test_a_block_on_the_left_shows_on_the_left(flat):
    height_m = flat.height_m.copy()
    height_m[32:128, 128:192] = 2  # 0.5 to 2 m to the left, and 2 m ahead
    depth_m = render(replace(flat, height_m=height_m), View((0, 0, 1), 0, 0, horizontal_fov_deg=90), (64, 48))[1]
    assert depth_m[20, 12] == pytest.approx(2, abs=0.03)
    assert depth_m[20, 52] > 10


def test_a_seed_fixes_the_scene():
    first, again, other = (next(random_scenes(np.random.default_rng(seed), 1, (32, 24)))[0] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_water_takes_contrast_and_red_with_distance():
    rng = np.random.default_rng(0)
    water = replace(random_water(rng, 2, greenness=0), attenuation_per_m=np.array([0.9, 0.35, 0.3]), lamp_share=0)
    stripes = np.tile(np.array([60, 200], np.uint8)[None, :, None], (32, 16, 3))
    near, far = np.split(submerge(stripes, np.repeat([0.5, 6.0], 16 * 32).reshape(32, 32), water, rng).astype(float), 2)
    assert far[..., 1].std() < near[..., 1].std() / 2
    assert far[..., 0].mean() / far[..., 2].mean() < near[..., 0].mean() / near[..., 2].mean()


@pytest.mark.parametrize(
    ("solid", "middle_m", "width_px"),
    [
        (Solid.between(np.array([2.0, 0, 0]), np.array([2.0, 0, 3]), 0.1, np.ones(3)), 1.9, 12),
        (Solid("ball", np.array([3.0, 0, 1.5]), np.diag([1, 0.5, 0.5]), np.ones(3)), 2.0, 44),
        (Solid("slab", np.array([4.0, 0, 1.5]), np.diag([0.5, 1, 1]), np.ones(3)), 3.5, 68),
    ],
)
def test_a_solid_has_its_exact_depth_and_width_and_hides_behind_what_is_nearer(flat, solid, middle_m, width_px):
    view = View((0, 0, 1.5), 0, 0, horizontal_fov_deg=90)
    picture = Picture(*render(flat, view, (240, 120)), np.zeros((120, 240), np.float32))
    picture.depth_m[65] = 1
    draw_solids(picture, [solid], view, flat, np.random.default_rng(0))
    assert picture.depth_m[59, 120] == pytest.approx(middle_m, abs=2e-3)
    assert np.isfinite(picture.depth_m[59]).sum() == pytest.approx(width_px, abs=2)
    assert picture.rod_width_px[59, 120] == pytest.approx(width_px * (solid.shape == "rod"), abs=1)
    assert (picture.depth_m[65] == 1).all()
