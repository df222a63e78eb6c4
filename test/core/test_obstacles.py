import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from uw_depth_ros import Camera, Depth
from uw_depth_ros.core.cloud import solid_depth
from uw_depth_ros.core.obstacles import MIN_RANGE_M, ScanSettings, range_ahead, scan
from uw_depth_ros.core.rigging import Pose
from uw_depth_ros.core.scale import NEAR_SIGMAS, Scale
from uw_depth_ros.core.warp import warp_for

from samples import plane_depth

CAMERA = Camera.from_fov((256, 192), 75)
TEXTURE = cv2.resize(np.random.default_rng(0).integers(40, 200, (48, 64, 3), np.uint8), CAMERA.size)
LEVEL = Pose(0)
MIDDLE = 18
SHAPE_SIGMA = 0.2


def wall(distance_m):
    return plane_depth(CAMERA, (0, 0, 1), distance_m)


def scanned(depth_m, pose=LEVEL, view=TEXTURE, sigma=0.0, camera_m=(0, 0, 0), doubt=SHAPE_SIGMA):
    """The depth is pushed back by the margin for its shape, so that an exact scale gives back these metres."""
    depth_m = depth_m * math.exp(NEAR_SIGMAS * SHAPE_SIGMA)
    uncertainty = np.where(depth_m < np.inf, doubt, np.nan).astype(np.float32)
    depth = Depth(
        depth_m, depth_m, uncertainty, view, warp_for(CAMERA, CAMERA.size, CAMERA.size), scale=Scale(sigma=sigma)
    )
    return scan(depth, CAMERA, pose, np.array(camera_m, float), ScanSettings())


def test_a_thin_pole_on_the_left_and_a_slanted_rope_stay_while_snow_goes():
    depth_m = wall(5)
    for row, column in np.random.default_rng(1).integers((60, 130), (130, 250), (12, 2)) // 12 * 12:
        depth_m[row : row + 5, column : column + 5] = 0.4
    depth_m[:, 66:68] = 1.5
    ranges_m = scanned(depth_m)
    assert ranges_m[MIDDLE + 10] == pytest.approx(1.5 / math.cos(math.radians(20)), rel=0.02)
    assert np.delete(ranges_m, MIDDLE + 10).min() == pytest.approx(5, rel=0.01)
    assert range_ahead(scanned(cv2.line(wall(5), (60, 30), (190, 160), 1.0, 1))) == pytest.approx(1, rel=0.02)


def test_the_bound_is_nearer_the_less_sure_the_scale_and_counts_from_the_base():
    assert range_ahead(scanned(wall(4), sigma=0.45)) < 2.5 < 3.5 < range_ahead(scanned(wall(4), sigma=0.07)) < 4
    assert range_ahead(scanned(wall(4), camera_m=(0.3, 0, 0.1))) == pytest.approx(4.3, rel=0.01)
    assert np.nanmin(scanned(wall(0.02))) > MIN_RANGE_M


def test_the_bound_is_nearer_where_the_network_is_less_sure():
    doubt = np.full((192, 256), SHAPE_SIGMA)
    doubt[:, :100] = 0.5
    ranges_m = scanned(wall(4), doubt=doubt)
    assert ranges_m[MIDDLE + 10] / ranges_m[MIDDLE - 10] == pytest.approx(math.exp(-NEAR_SIGMAS * 0.3), rel=0.02)


def test_open_water_is_clear_only_where_the_view_reaches_some_way():
    seabed_m = plane_depth(CAMERA, (0, 1, 0), 0.6)
    assert range_ahead(scanned(seabed_m)) == math.inf
    for edge in (150, 151):
        assert np.isnan(scanned(np.where(np.arange(192)[:, None] >= edge, seabed_m, np.inf))).all()


def test_the_seabed_is_no_obstacle_once_tilt_and_attitude_are_known():
    nose_down = (-math.sin(math.radians(10)), 0, math.cos(math.radians(10)))
    seabed_m = plane_depth(CAMERA, np.array([0, 0, -1]) @ Pose(18).optical_to_base, 1)
    assert range_ahead(scanned(seabed_m, Pose(18))) == range_ahead(scanned(seabed_m, Pose(8, nose_down))) == math.inf
    assert range_ahead(scanned(seabed_m, Pose(8))) < 5


@pytest.mark.parametrize("pose", [None, Pose(45), Pose(-40), Pose(90)])
def test_with_stale_tilt_or_no_horizon_all_is_unknown(pose):
    assert np.isnan(scanned(wall(3), pose)).all()


def test_what_is_unknown_or_blank_is_never_clear():
    far_m = wall(30)
    assert np.isposinf(scanned(far_m)).all()
    far_m[80:110, 100:156] = np.nan
    assert np.isnan(scanned(far_m)[MIDDLE - 3 : MIDDLE + 4]).all()
    assert math.isnan(range_ahead(scanned(far_m)))

    # A blank wall above a near seabed, which a network takes for far water. Snow and noise lend it no texture.
    rng, view = np.random.default_rng(0), TEXTURE.copy()
    view[:140] = rng.normal(110, 3, (140, 256, 1))
    for centre in rng.integers((256, 140), size=(200, 2)).tolist():
        cv2.circle(view, centre, int(rng.integers(2)), (255, 255, 255), -1)
    for guess_m in (6, 30):
        depth_m = np.minimum(plane_depth(CAMERA, (0, 1, 0), 1), guess_m)
        assert np.isnan(scanned(depth_m, view=view)).all()
    depth_m[:, 122:134], view[:, 122:134] = 2, 20
    assert range_ahead(scanned(depth_m, view=view)) == pytest.approx(2, rel=0.02)


def test_a_bearing_that_the_camera_has_not_seen_along_is_not_clear():
    assert not np.isposinf(scanned(wall(0.5), camera_m=(1, 0.3, 0))).any()
    slit_m = np.full((192, 256), np.nan, np.float32)
    slit_m[84:108] = 30
    assert np.isnan(scanned(slit_m)).all()


def test_a_silted_frame_is_unknown_through_the_real_network(estimator):
    silt, rng = np.full((480, 640, 3), 110, np.uint8), np.random.default_rng(0)
    for centre in rng.integers((640, 480), size=(400, 2)).tolist():
        cv2.circle(silt, centre, int(rng.integers(1, 5)), (230, 230, 230), -1)
    depth = estimator.estimate(silt, CAMERA)
    for each in (depth, replace(depth, blindness=None)):
        assert np.isnan(scan(each, CAMERA, LEVEL, np.zeros(3), ScanSettings())).all()


def test_clouds_lose_flying_pixels_and_far_points_but_keep_poles_and_slopes():
    depth_m = wall(6)
    depth_m[:, 98:105] = [4.5, 2.6, 1.5, 1.5, 1.5, 2.6, 4.5]
    assert np.flatnonzero(np.isnan(solid_depth(depth_m, CAMERA, 0)[50])).tolist() == [98, 99, 103, 104]
    assert np.flatnonzero(np.isfinite(solid_depth(depth_m, CAMERA, 5)[50])).tolist() == [100, 101, 102]
    seabed_m = plane_depth(CAMERA, (0, 1, 0), 1)
    assert np.isfinite(solid_depth(seabed_m, CAMERA, 0)[seabed_m < 8]).all()
