import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from uw_depth_ros.cli.main import main
from uw_depth_ros.core.image_files import read_depth, read_rgb, write_rgb

from samples import CALIBRATION, relative_difference, write_bag, write_video


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, rgb):
    monkeypatch.chdir(tmp_path)
    write_rgb(tmp_path / "a.png", rgb)
    return tmp_path


def predict(*arguments):
    return main(["predict", *arguments, "--out", "out", "--backend", "onnxruntime"])


def depth_files(folder):
    return sorted(str(path.relative_to(folder / "out")) for path in (folder / "out").rglob("*.depth.png"))


def test_a_picture_gives_the_estimators_depth_at_its_own_size(folder, estimator, rgb):
    assert predict("a.png") == 0
    expected_m = estimator.estimate(rgb).fine_at_input_size()
    np.testing.assert_allclose(read_depth(folder / "out/a.depth.png"), expected_m, atol=6e-4)
    assert read_rgb(folder / "out/a.preview.jpg").shape == rgb.shape


def test_videos_and_bags_give_a_file_for_each_frame(folder, rgb):
    write_video(folder / "dive.avi", [rgb] * 2)
    write_bag(folder / "bag", [rgb] * 2)
    assert predict("a.png", "dive.avi", "bag") == 0
    stems = ["a", "bag_000000", "bag_000001", "dive_000000", "dive_000001"]
    assert depth_files(folder) == [f"{stem}.depth.png" for stem in stems]
    first, *others = (read_depth(folder / "out" / name) for name in depth_files(folder))
    assert max(relative_difference(other, first) for other in others) < 0.08


def test_a_folder_gives_its_videos_too_and_goes_on_past_broken_files(folder, rgb, capsys):
    (folder / "b.jpg").symlink_to("nowhere")
    (folder / "c.mp4").touch()
    write_video(folder / "d.avi", [rgb])
    assert predict(".") == 1
    assert depth_files(folder) == ["a.depth.png", "d_000000.depth.png"]
    assert [line.split(": ")[1] for line in capsys.readouterr().err.splitlines()] == ["b.jpg", "c.mp4"]


def test_a_bag_with_two_cameras_asks_which(folder, rgb, capsys):
    write_bag(folder / "bag", [rgb], topics=("/left", "/right"))
    assert predict("bag") == 1
    assert "/left, /right" in capsys.readouterr().err
    assert predict("bag", "--topic", "/right") == 0


def test_equal_stems_overwrite_nothing(folder):
    for name in ("one/x.png", "one/x.jpg", "one/deep/x.png", "two/x.png"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("a.png", name)
    assert predict("one", "two") == 0
    assert depth_files(folder) == ["deep/x.depth.png", "x-2.depth.png", "x-3.depth.png", "x.depth.png"]


def test_measured_depth_beside_a_picture_is_never_replaced(folder, capsys):
    (folder / "a.depth.png").write_bytes(b"measured")
    assert main(["predict", ".", "--out", "."]) == 1
    assert (folder / "a.depth.png").read_bytes() == b"measured"
    assert "measured depth" in capsys.readouterr().err


def test_with_a_calibration_depth_still_lies_on_the_inputs_pixels(folder, estimator, rgb):
    (folder / "camera.yaml").write_text(CALIBRATION)
    assert predict("a.png", "--camera", "camera.yaml") == 0
    depth_m, plain_m = read_depth(folder / "out/a.depth.png"), estimator.estimate(rgb).fine_at_input_size()
    assert (depth_m > 0).all()
    assert 0.001 < relative_difference(depth_m / np.median(depth_m), plain_m / np.median(plain_m)) < 0.12


def test_a_black_picture_is_written_as_unknown(folder, rgb):
    write_rgb(folder / "a.png", rgb * 0)
    assert predict("a.png") == 0
    assert not cv2.imread("out/a.depth.png", cv2.IMREAD_UNCHANGED).any()


@pytest.mark.parametrize("name", ["bad.jpg", "bad.mp4", "bad.mcap", "bad.db3", "bad.bag", "bad.txt"])
def test_an_unreadable_file_is_one_line_and_the_rest_is_done(folder, capfd, name):
    (folder / name).write_bytes(b"\xff not what its name says")
    assert subprocess.call([sys.executable, "-m", "uw_depth_ros.cli", "predict", name, "a.png", "--out=out"]) == 1
    # OpenCV 4.5 has no switch for FFmpeg's own line.
    (line,) = [each for each in capfd.readouterr().err.splitlines() if not each.startswith("[mov,")]
    assert name in line
    assert depth_files(folder) == ["a.depth.png"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.jpg"], "missing.jpg: no such file"),
        (["a.png", "--model", "fligth"], "fligth: no such model"),
        (["a.png", "--model", "a.png"], "a.png: not a whole ONNX model"),
        (["a.png", "--camera", "missing.yaml"], "missing.yaml: No such file"),
        (["a.png", "--threads", "0"], "threads must be"),
    ],
)
def test_a_wrong_argument_is_one_line(capfd, arguments, cause):
    assert predict(*arguments) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
