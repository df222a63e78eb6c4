import cv2
import numpy as np
import pytest

from training.data.seabed import random_scenes
from training.synthesis.measures import measure
from uw_depth_ros.core.baselines import dcp, udcp
from uw_depth_ros.core.image_files import list_images, read_rgb
from uw_depth_ros.core.metrics import score
from uw_depth_ros.core.translator import Style, Translator


@pytest.fixture(scope="module")
def translator():
    return Translator(backend="onnxruntime")


def check_targets(found):
    assert found["class: shift of blue minus green"] >= 20
    assert found["latent: change from -1 to +1"] >= 10
    assert found["edge correlation"] >= 0.6
    assert found["checkerboard amplitude"] < 1
    assert found["contrast kept, far half over near half"] < 1
    assert found["depth: change when reversed"] >= 5


def test_the_shipped_translator_meets_its_targets_on_unseen_scenes(translator):
    scenes = random_scenes(np.random.default_rng(99), 10, translator.model.size)
    check_targets(measure(translator, [(rgb, np.minimum(depth_m, 30)) for rgb, depth_m in scenes]))


def test_it_also_restyles_real_frames_from_estimated_depth(translator, estimator, data):
    depths = [estimator.estimate(read_rgb(path)) for path in list_images(data / "eval")[::4]]
    check_targets(measure(translator, [(depth.view, depth.fine) for depth in depths]))


def test_a_large_picture_keeps_detail_finer_than_the_model(translator, rendered):
    rgb, depth_m = rendered[0]
    stripes = np.tile([-12, 12], 640)[None, :, None]
    large = (cv2.resize(rgb, (1280, 720)) + stripes).clip(0, 255).astype(np.uint8)
    result = translator.translate(large, depth_m, Style(1)).astype(float)
    assert result.shape == large.shape
    assert (result[400:, 1::2] - result[400:, ::2]).mean() > 5


@pytest.mark.parametrize(("baseline", "veil"), [(dcp, (220, 220, 220)), (udcp, (0, 170, 220))])
def test_a_dark_channel_recovers_depth_where_its_prior_holds(baseline, veil):
    scene = np.random.default_rng(0).integers(0, 200, (400, 600, 3))
    depth_m = np.tile(np.linspace(0.5, 10, 600), (400, 1))
    transmission = np.exp(-0.25 * depth_m)[..., None]
    picture = (scene * transmission * (np.array(veil) > 0) + veil * (1 - transmission)).astype(np.uint8)
    scores = score(baseline(picture), depth_m, metric=False)
    assert scores.rho > 0.98
    assert scores.abs_rel < 0.15
