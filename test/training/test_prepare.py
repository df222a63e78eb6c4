"""The public sets, as small files laid out the way that their authors describe."""

import cv2
import h5py
import numpy as np
import pytest
import scipy.io

from training.cli import main as train
from uw_depth_ros.cli.main import main as depth_command
from uw_depth_ros.core.image_files import list_images, read_rgbd, write_rgb

DEPTH_M = np.linspace(1, 5, 360 * 640, dtype=np.float32).reshape(360, 640)


def prepare(recipe, source, out):
    return train([recipe, f"source={source}", "--out", str(out)])


def test_nyu_comes_out_upright_in_rgb_and_metres(tmp_path, rgb):
    with h5py.File(tmp_path / "nyu.mat", "w", userblock_size=512) as arrays:
        arrays["images"], arrays["depths"] = [rgb.transpose(2, 1, 0)] * 2, [DEPTH_M.T] * 2
    assert prepare("prepare-nyu", tmp_path / "nyu.mat", tmp_path / "out") == 0
    _, second = list_images(tmp_path / "out")
    picture, depth_m = read_rgbd(second)
    assert np.array_equal(picture, rgb[8:-8, 8:-8])
    np.testing.assert_allclose(depth_m, DEPTH_M[8:-8, 8:-8], atol=6e-4)


def test_d_hazy_gives_its_clear_pictures(tmp_path, rgb):
    (folder := tmp_path / "D-HAZY/NYU_GT").mkdir(parents=True)
    write_rgb(folder / "12_Image_.bmp", rgb)
    cv2.imwrite(str(folder / "12_Depth_.bmp"), np.full((360, 640), 51, np.uint8))
    assert prepare("prepare-d-hazy", folder.parent, tmp_path / "out") == 0
    picture, depth_m = read_rgbd(tmp_path / "out/12.png")
    assert np.array_equal(picture, rgb[8:-8, 8:-8])
    assert (depth_m == 2).all()


def test_squid_becomes_sites_that_evaluate_reads(tmp_path, rgb):
    (folder := tmp_path / "SQUID/Katzaa/image_set_01").mkdir(parents=True)
    for camera in ("LFT_3008", "RGT_4175"):
        cv2.imwrite(str(folder / f"{camera}resizedUndistort.tif"), rgb[..., ::-1].astype(np.uint16) * 257)
    left_m = np.where(DEPTH_M > 4, np.inf, DEPTH_M)
    scipy.io.savemat(folder / "distanceFromCamera.mat", {"dist_map_l": left_m, "dist_map_r": 2 * DEPTH_M})
    assert prepare("prepare-squid", tmp_path / "SQUID", tmp_path / "out") == 0
    (picture, left), (_, right) = map(read_rgbd, list_images(tmp_path / "out/Katzaa"))
    assert np.array_equal(picture, rgb)
    assert (left[0, 0], np.isnan(left[-1, -1]), right[-1, -1]) == (1, True, 10)
    assert depth_command(["evaluate", str(tmp_path / "out/Katzaa")]) == 0


def test_photos_are_copied_into_their_classes(tmp_path):
    colours = {"a/x": (10, 60, 120), "b/x": (10, 120, 60), "a/grey": (90, 90, 95), "a/uccs_blue_1": (10, 120, 100)}
    for name, colour in colours.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        write_rgb(tmp_path / f"in/{name}.png", np.full((8, 8, 3), colour, np.uint8))
    assert prepare("sort-photos", tmp_path / "in", tmp_path / "out") == 0
    found = [str(path.relative_to(tmp_path / "out")) for path in list_images(tmp_path / "out")]
    assert found == ["blue/a_uccs_blue_1.png", "blue/a_x.png", "green/b_x.png", "neither/a_grey.png"]
    assert len(list_images(tmp_path / "in")) == 4


@pytest.mark.parametrize(
    ("recipe", "out", "cause"),
    [
        ("prepare-nyu", "out", "not a MATLAB 7.3"),
        ("prepare-squid", "out", "no file named"),
        ("sort-photos", ".", "empty --out"),
    ],
)
def test_a_wrong_source_or_a_full_folder_is_refused(tmp_path, capsys, recipe, out, cause):
    (tmp_path / "source").write_text("something else")
    assert prepare(recipe, tmp_path / "source", tmp_path / out) == 1
    assert cause in capsys.readouterr().err
