from dataclasses import replace

import cv2
import numpy as np
import pytest

from uw_depth_ros.core.calibration_file import read_calibration
from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.warp import Warp
from uw_depth_ros.errors import InputError

from samples import CALIBRATION

MODEL = (256, 192)
PINHOLE = Camera(640, 360, 420, 425, 325, 175)
LENSES = [
    PINHOLE,
    replace(PINHOLE, distortion=(-0.25, 0.07, 0.001, -0.002, 0)),
    replace(PINHOLE, distortion=(0.2, 0.1, 0, 0, 0)),
    replace(PINHOLE, distortion=(0.3, 0.02, 0, 0, 0, 0.6, 0.05, 0), distortion_model="rational_polynomial"),
    replace(PINHOLE, distortion=(0.03, -0.01, 0, 0), distortion_model="equidistant"),
]


@pytest.mark.parametrize("camera", LENSES)
def test_unproject_inverts_project_out_to_the_corners(camera):
    pixels = pixel_grid((17, 10)) * (639 / 16, 359 / 9)
    np.testing.assert_allclose(camera.project(camera.unproject(pixels)), pixels, atol=0.02)


@pytest.mark.parametrize("camera", LENSES)
def test_a_point_lands_where_the_virtual_pinhole_says(camera):
    ray = np.array([[0.55, -0.25]])
    if camera.distortion_model == "equidistant":
        centre = cv2.fisheye.distortPoints(ray[None], camera.matrix, np.array(camera.distortion))
    else:
        lens = np.array(camera.distortion or [0.0] * 5)
        centre = cv2.projectPoints(np.append(ray, 1.0)[None], np.zeros(3), np.zeros(3), camera.matrix, lens)[0]
    spot = 255 * np.exp(-((pixel_grid(camera.size) - centre.ravel()) ** 2).sum(axis=1) / 30)
    warp = Warp(camera, camera.size, MODEL)
    view = warp.to_pinhole(np.repeat(spot.reshape(360, 640, 1), 3, axis=2).astype(np.uint8))
    found = np.average(pixel_grid(MODEL), axis=0, weights=view[..., 0].ravel())
    np.testing.assert_allclose(found, warp.pinhole.project(ray)[0], atol=0.15)


@pytest.mark.parametrize("camera", LENSES)
def test_depth_returns_to_every_pixel_of_the_real_picture(camera):
    def slope(rays):
        return (3 + rays[:, 0] + 0.5 * rays[:, 1]).astype(np.float32)

    warp = Warp(camera, camera.size, MODEL)
    depth_m = slope(warp.pinhole.unproject(pixel_grid(MODEL))).reshape(192, 256)
    if camera.distortion:
        assert 0 < warp.unseen.mean() < 0.4
        depth_m[warp.unseen] = np.nan
    expected = slope(camera.unproject(pixel_grid(camera.size)[::7]))
    np.testing.assert_allclose(warp.to_image(depth_m).ravel()[::7], expected, atol=0.04)


def test_a_polynomial_that_folds_back_gives_unknown_corners_and_no_ghosts():
    camera = replace(PINHOLE, distortion=(-0.35, 0, 0, 0, 0))
    warp = Warp(camera, camera.size, MODEL)
    restored = warp.to_image(np.where(warp.unseen, np.nan, 2).astype(np.float32))
    assert np.isnan(restored[0, 0])
    assert restored[180, 320] == 2


def test_intrinsics_follow_a_scaled_image_but_not_a_cropped_one():
    assert PINHOLE.for_image((1280, 720)) == Camera(1280, 720, 840, 850, 650.5, 350.5)
    with pytest.raises(InputError, match="aspect ratio"):
        PINHOLE.for_image((640, 480))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_calibration_file_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text(CALIBRATION, encoding=encoding, newline="\r\n")
    assert read_calibration(tmp_path / "a.yaml") == Camera(640, 360, 420, 421, 322, 178, (-0.22, 0.05, 1e-4, 0, 0))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("camera_matrix", "k", "no camera_matrix"),
        ("420.", "0", "K is zero"),
        ("420.", "420,5", "10 numbers"),
        ("[-0.22, 0.05, 1e-4,", "[-0,22, 0,05, 0,0001,", "8 numbers"),
        pytest.param("bow", "bow" * 400_000, "limit of 1 MB", id="huge"),
        ("plumb_bob", "omni", "unknown distortion model"),
        ("[420.", "[[", "not a camera_calibration"),
    ],
)
def test_a_bad_calibration_file_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "a.yaml").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=f"a.yaml: .*{cause}"):
        read_calibration(tmp_path / "a.yaml")


@pytest.mark.parametrize("distortion", [(), (-0.2, 0.04, 0, 0)])
def test_a_flat_port_bends_rays_by_snells_law(distortion):
    in_air, behind_port = (Camera(640, 480, 400, 400, 319.5, 239.5, distortion, flat_port=on) for on in (False, True))
    pixels = np.random.default_rng(0).uniform((0, 0), (640, 480), (50, 2))
    air, water = (np.sin(np.arctan(np.linalg.norm(each.unproject(pixels), axis=1))) for each in (in_air, behind_port))
    np.testing.assert_allclose(air / water, 1.335, rtol=1e-3)
    np.testing.assert_allclose(behind_port.project(behind_port.unproject(pixels)), pixels, atol=0.05)
    assert Warp(behind_port, (640, 480), (256, 192)).pinhole.fx > 1.3 * Warp(in_air, (640, 480), (256, 192)).pinhole.fx


def test_any_lens_projects_and_unprojects_alike_and_the_warp_keeps_its_view():
    rng = np.random.default_rng(0)
    for index in range(40):
        size = tuple(rng.integers(100, 2000, 2).tolist())
        lens = LENSES[index % len(LENSES)]
        focal = np.hypot(*size) * rng.uniform(0.65, 1.5, 1) * rng.uniform(0.97, 1.03, 2)
        distortion = np.multiply(lens.distortion, rng.uniform(0.3, 1))
        centre = size * rng.uniform(0.46, 0.54, 2)
        camera = Camera(*size, *focal, *centre, distortion, lens.distortion_model, flat_port=index % 3 == 0)
        pixels = rng.uniform(0, 1, (50, 2)) * size - 0.5
        np.testing.assert_allclose(camera.project(camera.unproject(pixels)), pixels, atol=0.1, err_msg=str(camera))
        warp = Warp(camera, size, (32, 24))
        on_model = warp.to_model_points(pixels)
        assert ((on_model > -0.55) & (on_model < (31.55, 23.55))).all(), camera
        np.testing.assert_allclose(camera.project(warp.pinhole.unproject(on_model)), pixels, atol=0.1)


@pytest.mark.parametrize("camera", LENSES[:2])
def test_open_water_returns_to_the_picture_and_takes_nothing_from_a_surface(camera):
    warp, depth_m = Warp(camera, camera.size, MODEL), np.full(MODEL[::-1], np.inf, np.float32)
    depth_m[100:], depth_m[:, 128], depth_m[30:40, 60:70] = 2, 2, np.nan
    restored, blurred = warp.to_image(depth_m), warp.to_image(np.isfinite(depth_m).astype(np.float32))
    np.testing.assert_allclose(restored[blurred > 0.01], 2, rtol=1e-5)
    assert np.isposinf(restored).mean() > 0.4
    assert 0.001 < np.isnan(restored).mean() < 0.01


def test_a_calibration_written_by_opencv_reads_too(tmp_path):
    storage = cv2.FileStorage(str(tmp_path / "a.yaml"), cv2.FILE_STORAGE_WRITE)
    for name, value in {"image_width": 640, "image_height": 360, "camera_matrix": PINHOLE.matrix}.items():
        storage.write(name, value)
    storage.write("distortion_coefficients", np.array([LENSES[1].distortion]))
    storage.release()
    assert read_calibration(tmp_path / "a.yaml") == LENSES[1]
