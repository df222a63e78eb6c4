import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest

from uw_depth_ros import Camera, DepthEstimator
from uw_depth_ros.core.baselines import ramp
from uw_depth_ros.core.cloud import organised_cloud, write_ply
from uw_depth_ros.core.evaluation import Method, score_site
from uw_depth_ros.core.metrics import mean_scores, score
from uw_depth_ros.errors import InputError

from samples import relative_difference


def test_depth_is_float32_metres_at_model_size_and_follows_the_scene(estimator, rendered):
    rgb, true_m = rendered[0]
    depth = estimator.estimate(rgb)
    for level in (depth.coarse, depth.fine):
        assert (level.shape, level.dtype) == (estimator.model.size[::-1], np.float32)
    true_m = np.where(true_m < 8, true_m, np.nan)
    assert score(depth.fine_at_input_size(), true_m, True).abs_rel < 0.75 * score(ramp(rgb), true_m, True).abs_rel


def test_the_shipped_model_meets_its_target_on_real_sites(estimator, data):
    methods = {"model": Method(estimator.estimate)}
    scores = mean_scores(score_site(site, methods).by_method["model"] for site in (data / "eval").iterdir())
    assert scores.abs_rel <= 0.12
    assert scores.coverage > 0.995


def test_neither_size_nor_memory_layout_nor_earlier_frames_change_the_depth(estimator, rgb):
    first = estimator.estimate(rgb).fine
    assert relative_difference(estimator.estimate(cv2.resize(rgb, (1920, 1080))).fine, first) < 0.05
    assert np.array_equal(estimator.estimate(rgb[..., ::-1].copy()[..., ::-1]).fine, first)
    assert estimator.estimate(rgb[:2, :3]).fine.shape == first.shape


@pytest.mark.parametrize(
    ("level", "noise", "cause"), [(0, 0, "black"), (10, 20, "black"), (255, 3, "saturated"), (110, 8, "featureless")]
)
def test_a_picture_of_nothing_is_unknown(estimator, level, noise, cause):
    glow = level * (1 - 0.3 * (level < 255) * np.linspace(-1, 1, 640)[:, None] ** 2)
    picture = (glow + np.random.default_rng(0).normal(0, noise, (480, 640, 3))).clip(0, 255).astype(np.uint8)
    depth = estimator.estimate(picture)
    assert depth.blindness == cause
    assert np.isnan(depth.fine).all()
    assert np.isnan(depth.coarse).all()


def test_a_caption_or_black_bars_are_not_a_scene(estimator):
    black, silt = np.zeros((2, 720, 1280, 3), np.uint8)
    cv2.putText(black, "12:00:00  depth 31.4 m  heading 271", (20, 45), cv2.FONT_HERSHEY_SIMPLEX, 1.4, (255,) * 3, 3)
    silt[:, 160:-160] = (90, 110, 80)
    assert [estimator.estimate(picture).blindness for picture in (black, silt)] == ["black", "featureless"]


def test_what_the_lens_does_not_see_is_unknown(estimator, rgb):
    depth = estimator.estimate(rgb, Camera(640, 360, 420, 420, 320, 180, [-0.25, 0.07, 0, 0, 0]))
    assert np.isnan(depth.fine[0, 128])
    assert np.isfinite(depth.fine[96, 128])
    assert depth.camera.distortion == ()


@pytest.mark.parametrize("bad", [None, np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3)), np.zeros((0, 4, 3), np.uint8)])
def test_anything_but_an_rgb_picture_is_refused(estimator, bad):
    with pytest.raises(InputError, match=r"uint8 array|empty"):
        estimator.estimate(bad)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({}, "no kind"),
        ({"kind": "depth", "format_version": "2"}, "upgrade"),
        ({"kind": "translator", "format_version": "1"}, "not a depth model"),
    ],
)
def test_a_model_must_describe_itself(estimator, tmp_path, metadata, cause):
    model = onnx.load(estimator.model.path)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=f"other.onnx: .*{cause}"):
        DepthEstimator(tmp_path / "other.onnx")


def test_the_estimator_loads_neither_torch_nor_ros_and_turns_telemetry_off():
    program = (
        "import os, sys; from uw_depth_ros import DepthEstimator; DepthEstimator();"
        "print({'torch', 'rclpy', 'training'} & set(sys.modules), os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    command = ["env", "-u", "ORT_DISABLE_TELEMETRY", sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True) == "set() 1\n"


def test_a_cloud_is_the_pinholes_rays_times_depth_in_the_pictures_colours(tmp_path):
    depth_m = np.array([[2, np.inf], [np.nan, 4]], np.float32)
    cloud = organised_cloud(depth_m, np.full((2, 2, 3), (200, 20, 2), np.uint8), Camera(2, 2, 1, 2, 0.5, 0.5))
    np.testing.assert_equal(cloud[..., :3], [[[-1, -0.5, 2], [np.nan] * 3], [[np.nan] * 3, [2, 1, 4]]])
    assert cloud[0, 0, 3].view(np.uint32) == 0xC81402
    write_ply(tmp_path / "a.ply", cloud)
    header, body = (tmp_path / "a.ply").read_bytes().split(b"end_header\n")
    assert b"element vertex 2" in header
    assert np.frombuffer(body, "f4,f4,f4,u1,u1,u1").tolist() == [(-1, -0.5, 2, 200, 20, 2), (2, 1, 4, 200, 20, 2)]
