import json
from pathlib import Path

import numpy as np
import pytest

from training.adapt.site import SiteFrame, split
from training.adapt.verdict import errors, verdict
from training.cli import main
from training.delivery import load_network
from training.recipe import SHIPPED_WEIGHTS
from training.weight_files import save_weights
from uw_depth_ros import Camera, DepthEstimator
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.sounding import Sounding

AHEAD = ((0.0, 0.0, 0.0), (0.0, 0.0, 1.0))


def site_frame(rgb, range_m=None, points=()):
    sounding = range_m and Sounding(range_m, 0.02, *AHEAD)
    return SiteFrame(rgb, [], Camera.from_fov(rgb.shape[1::-1], 75), sounding, np.reshape(points, (-1, 3)))


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"ranges": 0.1, "points": 0.2}, "improved"),
        ({"ranges": 0.1, "points": 0.23}, "worse"),
        ({"ranges": 0.1}, "worse"),
        ({"ranges": 0.295, "points": 0.2}, "no better"),
    ],
)
def test_one_error_that_rises_outweighs_any_that_fall(after, expected):
    assert verdict({"ranges": 0.3, "points": 0.2}, after) == expected


def test_one_stretch_is_withheld_and_only_if_enough_is_measured(rgb):
    frames = [site_frame(rgb, 1.0 + index) for index in range(10)]
    learned, withheld = ([frame.sounding.range_m for frame in part] for part in split(frames))
    assert (learned, withheld) == ([1, 2, 3, 4, 7, 8, 9, 10], [5, 6])
    assert split([*frames[:9], *[site_frame(rgb)] * 20])[1] == []


def test_ranges_and_points_correct_a_label_and_score_a_model(rgb, estimator):
    depth_m = estimator.estimate(rgb).fine_at_input_size()
    points = [(u, v, 2 * depth_m[v, u]) for u in (100, 300, 500) for v in (150, 300)]
    frames = [site_frame(rgb, 2 * float(depth_m[180, 320])), site_frame(rgb, points=points)]
    for frame in frames:
        np.testing.assert_allclose(np.exp(frame.correction(depth_m)), 2, rtol=0.1)
    assert errors(estimator, frames, None) == pytest.approx(
        {"ranges": 0.5, "points": 0.5, "points, scaled": 0}, abs=0.05
    )


def test_with_nothing_to_score_on_the_model_is_written_as_unverified(small_adapt, tmp_path, capsys, rgb):
    assert main(["adapt", *small_adapt, "translated_share=0", "--out", str(tmp_path)]) == 0
    assert "unverified" in capsys.readouterr().out
    adapted = DepthEstimator(tmp_path / "adapted.onnx", "onnxruntime")
    assert np.isfinite(adapted.estimate(rgb).fine[96:]).all()
    assert "model-labelled captures" in adapted.model.metadata["training_data"]


def test_captures_teach_that_their_ground_is_no_open_water_and_never_that_anything_is(small_adapt, tmp_path):
    assert main(["adapt", *small_adapt, "translated_share=0", "--out", str(tmp_path)]) == 0
    is_open = np.load(tmp_path / "cache/labels.npy")[..., 1]
    assert (is_open[:, -60:] == 0).mean() > 0.95
    assert not (is_open > 0).any()


def test_an_adapted_model_is_no_surer_than_the_one_that_it_started_from(small_adapt, tmp_path):
    network, description = load_network(SHIPPED_WEIGHTS / "flight.safetensors")
    network.cells.bias.data[1] += 1.5  # so unsure that any training would make it surer
    save_weights(start := tmp_path / "unsure.safetensors", network, description)
    assert main(["export", f"weights={start}", "--out", str(tmp_path / "start")]) == 0
    estimator = DepthEstimator(tmp_path / "start/unsure.onnx", "onnxruntime")
    brief = [f"start={start}", "translated_share=0", "learning_rate=0.005", "encoder_rate_share=0.01", "loop.steps=20"]
    assert main(["adapt", *small_adapt, *brief, "--out", str(tmp_path)]) == 0
    photos = [read_rgb(path) for path in Path(small_adapt[0].removeprefix("dataset=")).glob("*/original.png")]
    before, after = (
        np.median([np.median(each.raw_outputs(each.estimate(rgb).view)["uncertainty"]) for rgb in photos])
        for each in (estimator, DepthEstimator(tmp_path / "adapted.onnx", "onnxruntime"))
    )
    assert after > 0.85 * before


def test_a_worse_model_is_refused(small_adapt, rgbd_folder, tmp_path, capsys):
    ruin = ["learning_rate=0.05", "loop.steps=6", "translated_share=0", f"truth={rgbd_folder}"]
    assert main(["adapt", *small_adapt, *ruin, "--out", str(tmp_path)]) == 1
    assert "is worse" in capsys.readouterr().err
    assert json.loads((tmp_path / "report.json").read_text())["verdict"] == "worse"
    assert not list(tmp_path.glob("*.onnx"))


def test_the_models_own_depth_is_no_truth_to_score_on(small_adapt, tmp_path, capsys):
    captures = small_adapt[0].removeprefix("dataset=")
    assert main(["adapt", *small_adapt, f"truth={captures}", "--out", str(tmp_path)]) == 1
    assert "a model's estimate" in capsys.readouterr().err
