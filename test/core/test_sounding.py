"""On exact depth at half its true size, so the right answer is always a scale of 2."""

import math

import numpy as np
import pytest

from uw_depth_ros import Camera
from uw_depth_ros.core.rigging import Pose, Rigging
from uw_depth_ros.core.scale import Declined
from uw_depth_ros.core.sensor_messages import Echo
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.sounding import measure_scale

from samples import at, plane_depth

CAMERA = Camera.from_fov((256, 192), 75)


def measured(true_m, range_m, beam_deg=0, **rigging):
    sounding = Sensors().sounding(Echo(range_m, math.radians(beam_deg)), at(0), Rigging(**rigging))
    measurement = measure_scale(true_m / 2, CAMERA, sounding)
    return math.exp(measurement.log_scale), measurement.source


def seabed(pitch_deg, distance_m):
    return plane_depth(CAMERA, np.array([0, 0, -1]) @ Pose(pitch_deg).optical_to_base, distance_m)


def test_a_wide_beam_hears_the_pole_and_a_narrow_one_the_wall():
    true_m = plane_depth(CAMERA, (0, 0, 1), 6)
    true_m[:, 146:158] = 2
    assert measured(true_m, 2.02, 25, range_sensor="forward")[0] == pytest.approx(2, rel=0.02)
    assert measured(true_m, 6, 5, range_sensor="forward")[0] == pytest.approx(2, rel=0.02)
    assert measured(true_m, 2.02, 5, range_sensor="forward", range_beam_deg=25)[0] == pytest.approx(2, rel=0.02)


def test_a_forward_beam_is_found_under_a_tilted_camera_and_from_its_own_mount():
    wall_m = plane_depth(CAMERA, np.array([1, 0, 0]) @ Pose(15).optical_to_base, 3)
    mount = {"camera_pitch_deg": 15, "camera_x_m": 0.2, "range_x_m": -0.3, "range_z_m": -0.2}
    assert measured(wall_m, 3.5, range_sensor="forward", **mount) == (pytest.approx(2, rel=0.02), "range")


def test_an_altimeter_under_a_downward_camera_is_in_view():
    assert measured(seabed(90, 2), 2, range_sensor="down", camera_pitch_deg=90) == (pytest.approx(2, rel=0.02), "range")


@pytest.mark.parametrize("slope_deg", [-15, 0, 25])
def test_an_altimeter_out_of_view_meets_the_plane_past_a_rock(slope_deg):
    true_m = seabed(25 + slope_deg, 2)
    true_m[120:160, 40:90] *= 0.6
    range_m = (2 - 0.3 * math.cos(math.radians(slope_deg))) / math.cos(math.radians(slope_deg))
    found = measured(true_m, range_m, range_sensor="down", camera_pitch_deg=25, range_z_m=-0.3)
    assert found == (pytest.approx(2, rel=0.03), "range")


def test_with_no_pitch_an_altimeter_takes_a_plane_below_the_camera():
    assert measured(seabed(20, 2), 2, range_sensor="down")[0] == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize(
    ("true_m", "rigging"),
    [
        (plane_depth(CAMERA, (0, 0, 1), 3), {"range_sensor": "down", "camera_pitch_deg": 0}),
        (plane_depth(CAMERA, (0, 0, 1), 3), {"range_sensor": "down"}),
        (np.random.default_rng(0).uniform(1, 9, (192, 256)), {"range_sensor": "down", "camera_pitch_deg": 30}),
        (seabed(90, 2), {"range_sensor": "forward", "camera_pitch_deg": 90}),
        (np.full((192, 256), np.nan), {"range_sensor": "forward"}),
        (seabed(-10, 2), {"range_sensor": "forward"}),
    ],
    ids=["a wall", "a wall and no pitch", "no plane", "a beam along the seabed", "a blind frame", "open water"],
)
def test_a_reading_that_says_nothing_is_declined(true_m, rigging):
    with pytest.raises(Declined):
        measured(true_m, 2, **rigging)


def test_an_echo_from_beyond_a_blank_patch_may_pull_the_scene_nearer_but_not_push_it_away():
    view, wall_m = np.full((192, 256, 3), 120, np.uint8), plane_depth(CAMERA, (0, 0, 1), 4)
    near, far = (Sensors().sounding(Echo(range_m, 0.2), at(0), Rigging(range_sensor="forward")) for range_m in (1, 15))
    assert measure_scale(wall_m, CAMERA, near, view).log_scale == pytest.approx(math.log(1 / 4), abs=0.01)
    with pytest.raises(Declined, match="blank"):
        measure_scale(wall_m, CAMERA, far, view)
