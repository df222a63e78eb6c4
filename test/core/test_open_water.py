"""The shipped model's open water, ropes and uncertainty, and the guards around them."""

import math
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from training.data.dives import BLUE, DIVE_FOV_DEG, Dive
from training.data.drawing import Picture, draw_solids
from training.data.faults import with_silt
from training.data.seabed import View, render
from training.data.solids import Solid
from training.data.terrain import random_terrain
from training.data.water import submerge
from uw_depth_ros import Camera
from uw_depth_ros.core.cloud import rays
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.open_water import open_water
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.sounding import Sounding, measure_scale
from uw_depth_ros.core.stream import DepthStream

from samples import at, echo, plane_depth

CAMERA = Camera.from_fov((256, 192), DIVE_FOV_DEG)
LEVEL = View((3, 3, 1.3), 0, 0, horizontal_fov_deg=DIVE_FOV_DEG)


@pytest.fixture(scope="module")
def terrain():
    terrain = random_terrain(np.random.default_rng(11))
    return replace(terrain, height_m=terrain.height_m * 0.5)


def scene(terrain, solids=(), water=BLUE):
    rng, picture = np.random.default_rng(0), Picture(*render(terrain, LEVEL, CAMERA.size), np.zeros((192, 256)))
    if solids:
        draw_solids(picture, solids, LEVEL, terrain, rng)
    return submerge(picture.rgb, picture.depth_m, water, rng), picture


def test_open_water_is_infinite_but_not_the_seabed_or_a_rope_across_it(estimator, terrain):
    rope = Solid.between(np.array([5.0, 3.6, -1]), np.array([5.0, 2.8, 4]), 0.03, np.array([0.5, 0.4, 0.2]))
    rgb, true = scene(terrain, [rope])
    depth, on_rope = estimator.estimate(rgb), true.rod_width_px > 0
    assert np.isposinf(depth.fine[np.isinf(true.depth_m)]).mean() > 0.8
    assert np.isposinf(depth.fine[true.depth_m < 6]).mean() < 0.005
    assert np.array_equal(np.isposinf(depth.fine), np.isposinf(depth.coarse))
    assert np.array_equal(np.isfinite(depth.fine), depth.uncertainty > 0)
    assert np.median(depth.fine[on_rope]) * median_ratio(true.depth_m, depth.fine) == pytest.approx(2, rel=0.3)


@pytest.mark.parametrize("mottle", [0.05, 1])
@pytest.mark.parametrize("per_m", [0.7, 1.2, 2])
def test_a_wall_in_murk_is_not_open_water(estimator, terrain, mottle, per_m):
    wall = Solid("slab", np.array([6.0, 3, 0]), np.diag([0.1, 20, 20]), np.full(3, 0.3), mottle)
    murk = replace(BLUE, attenuation_per_m=per_m * np.array([1.6, 1, 1.2]), backscatter_per_m=per_m)
    assert not np.isposinf(estimator.estimate(scene(terrain, [wall], murk)[0]).fine).any()


def test_a_wall_of_blue_tiles_is_a_flat_wall(estimator):
    rows, columns = np.indices((192, 256))
    rgb = np.where(((rows % 14 < 2) | (columns % 14 < 2))[..., None], np.uint8(200), np.uint8([40, 70, 160]))
    outputs = estimator.raw_outputs(rgb)
    assert np.percentile(outputs["fine"], 99) < 1.5 * np.percentile(outputs["fine"], 1)
    assert outputs["open_water"].max() < 0.1


def test_small_gaps_are_not_open_water(terrain):
    chance = np.zeros((192, 256), np.float32)
    chance[10:15, 10:15] = chance[10:30, 100:120] = 1
    assert open_water(chance, scene(terrain)[0], None).sum() == 20 * 20


def test_a_patterned_wall_is_not_open_water_however_sure_the_network_is(terrain):
    rgb, true = scene(terrain)
    sure, (rows, columns) = np.isinf(true.depth_m).astype(np.float32), np.indices((192, 256))
    assert open_water(sure, rgb, None).any()
    joints = ((rows % 16 < 3) | (columns % 16 < 3)) & (sure > 0)
    assert open_water(sure, np.where(joints[..., None], rgb - rgb // 5, rgb), None) is None


def test_neither_darkness_nor_silt_is_open_water(estimator, terrain):
    rgb, rng = scene(terrain)[0], np.random.default_rng(0)
    assert not np.isposinf(estimator.estimate(rgb // 6).fine).any()
    silted = [with_silt(rgb, rng) for _ in range(10)]
    assert np.isposinf(np.hstack([estimator.estimate(each).fine[thick > 0.6] for each, thick in silted])).mean() < 0.02


def test_a_lit_gripper_does_not_make_a_dark_frame_bright(terrain):
    rgb, sure, gripper = scene(terrain)[0], np.ones((192, 256), np.float32), np.zeros((192, 256), bool)
    gripper[:, :60] = True
    assert open_water(sure, rgb, gripper).all()
    dark = cv2.subtract(rgb, np.full_like(rgb, 120))
    assert open_water(sure, np.where(gripper[..., None], np.uint8(255), dark), gripper) is None


@pytest.mark.parametrize("sensor", ["range", "sparse_points"])
def test_a_surface_that_a_sensor_finds_in_open_water_makes_it_unknown_for_a_while(estimator, sensor):
    rgb, _ = next(Dive(1, pitch_deg=-10).pictures(CAMERA.size))
    stream = DepthStream(estimator, Sensors())
    rigging = Rigging(range_sensor="forward", range_beam_deg=5.0)

    def open_share(time_s):
        return np.isposinf(stream.next(rgb, CAMERA, at(time_s), "", rigging).fine).mean()

    assert open_share(0) > 0.3
    xyz_m = np.ascontiguousarray(rays(CAMERA)[:, 40, 100:110].T * 2)
    fields = [SimpleNamespace(name=name, offset=4 * index, datatype=7) for index, name in enumerate("xyz")]
    cloud = SimpleNamespace(
        header=SimpleNamespace(frame_id=""),
        width=10,
        height=1,
        fields=fields,
        is_bigendian=False,
        point_step=12,
        row_step=120,
        data=xyz_m.tobytes(),
    )
    getattr(stream.sensors, sensor).add(echo(2.0) if sensor == "range" else cloud, at(0.1))
    assert open_share(0.1) == open_share(2) == 0
    assert open_share(4) > 0.3


def test_a_range_counts_for_less_where_the_network_is_unsure():
    wall_m, sounding = plane_depth(CAMERA, (0, 0, 1), 2), Sounding(3, math.radians(5), (0, 0, 0), (0, 0, 1))
    unsure = np.full_like(wall_m, 0.05)
    unsure[70:120, 100:160] = 0.4
    sure, doubted = (measure_scale(wall_m, CAMERA, sounding, uncertainty=each) for each in (0.45 - unsure, unsure))
    assert sure.log_scale == doubted.log_scale
    assert (doubted.noise, doubted.bias) == pytest.approx((0.2, 0.4))
    assert max(sure.noise, sure.bias) < 0.07
