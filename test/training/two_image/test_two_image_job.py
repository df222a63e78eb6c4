import json

import cv2
import numpy as np
import onnx
import pytest

from training import loop
from training.cli import main
from training.features import FeatureSettings
from training.two_image.measures import Sifid, reconstruction_scores, translation_scores
from uw_depth_ros.cli.main import main as uw_depth
from uw_depth_ros.core.image_files import read_rgb, write_rgb


def train(overrides, out):
    return main(["two-image-cpu", *overrides, "--out", str(out)])


@pytest.fixture(scope="module")
def trained(small_two_image, tmp_path_factory):
    out = tmp_path_factory.mktemp("two")
    assert train([*small_two_image, "loop.steps=60", "schedule.learning_rate=0.01"], out) == 0
    return out


def test_it_learns_the_targets_colour_and_the_way_back(trained):
    metrics = json.loads((trained / "metrics.json").read_text())
    assert metrics["translated"]["colour_share"] > 0.6
    assert metrics["reconstructed"]["psnr_db"] > 20
    assert read_rgb(trained / "translated.png").shape == read_rgb(trained / "reconstructed.png").shape == (27, 48, 3)
    assert read_rgb(trained / "scales.png").shape == (4 * 27, 2 * 48, 3)


def test_the_model_repeats_the_runs_picture_and_takes_frames_of_any_size(trained, rgb, tmp_path, capsys):
    write_rgb(tmp_path / "same.png", cv2.resize(rgb, (48, 27), interpolation=cv2.INTER_AREA))
    write_rgb(tmp_path / "tall.png", rgb[:, :200])
    command = ["translate", str(tmp_path), "--model", str(trained / "two_image.onnx"), "--out", str(trained / "new")]
    assert uw_depth(command) == 0
    assert np.abs(read_rgb(trained / "new/same.png").astype(int) - read_rgb(trained / "translated.png")).mean() < 6
    assert read_rgb(trained / "new/tall.png").shape == (360, 200, 3)
    assert uw_depth([*command, "--water", "green"]) == 1
    assert "has one look" in capsys.readouterr().err


@pytest.mark.parametrize("precision", ["fp16", "fp32"])
def test_the_engine_builder_takes_the_model(trained, tmp_path, precision):
    pytest.importorskip("tensorrt_rtx")
    model, plan = trained / "two_image.onnx", tmp_path / "a.engine"
    assert uw_depth(["build-engine", "--model", str(model), "--precision", precision, "--out", str(plan)]) == 0
    assert plan.stat().st_size > 10_000


def test_a_run_stopped_within_a_scale_resumes_to_the_same_picture(small_two_image, trained, tmp_path, monkeypatch):
    overrides, save = [*small_two_image, "loop.steps=6", "loop.checkpoint_every=1"], loop.save_checkpoint
    overrides.append(f"decoder_weights={trained}/adain.safetensors")
    saved = []

    def save_then_stop(path, step, parts):
        save(path, step, parts)
        saved.append((path.parent.name, step))
        if saved[-1] == ("scale_1", 1):
            raise KeyboardInterrupt

    assert train(overrides, tmp_path / "unbroken") == 0
    monkeypatch.setattr(loop, "save_checkpoint", save_then_stop)
    assert [train(overrides, tmp_path / "broken") for _ in range(2)] == [130, 0]
    assert len(saved) == len(set(saved))
    assert np.array_equal(*(read_rgb(tmp_path / name / "translated.png") for name in ("unbroken", "broken")))


def test_the_ablation_switches_take_out_their_parts(small_two_image, trained, tmp_path):
    assert train([*small_two_image, "pyramid.attention=false", "style_independent=false"], tmp_path) == 0
    for out, present in ((trained, True), (tmp_path, False)):
        assert any(node.op_type == "ReduceMax" for node in onnx.load(out / "two_image.onnx").graph.node) == present
        assert (b"vector level" in next((out / "tensorboard/scale_0").iterdir()).read_bytes()) == present


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("source=nowhere.jpg", "nowhere.jpg: No such file"),
        ("finest_alpha=0.9", "alpha falls"),
        ("pyramid.finest_px=8", "must rise"),
        ("target={out}/translated.png", "would be replaced"),
    ],
)
def test_a_mistake_is_named_before_any_training(small_two_image, tmp_path, capsys, override, cause):
    assert train([*small_two_image, override.format(out=tmp_path)], tmp_path) == 1
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_scores_tell_an_unchanged_picture_from_a_translated_one(rgb):
    sifid = Sifid(FeatureSettings("resnet10t", ["act1"], pretrained=False))
    source, target = rgb[:96, :96].copy(), 255 - rgb[-96:, -96:]
    unchanged, replaced = (translation_scores(each, source, target, sifid) for each in (source, target))
    assert (unchanged["colour_share"], unchanged["edge_correlation"]) == pytest.approx((0, 1))
    assert (replaced["colour_share"], abs(replaced["edge_correlation"]) < 0.2) == (1, True)
    assert replaced["sifid_to_target"] < unchanged["sifid_to_target"] / 100
    levels = np.repeat(np.arange(0, 256, 16, np.uint8), 48 * 3 * 3).reshape(48, 48, 3)
    assert translation_scores(levels, levels, target, sifid)["entropy_bits"] == pytest.approx(4)
    assert reconstruction_scores(levels + 8, levels)["psnr_db"] == pytest.approx(20 * np.log10(255 / 8), abs=0.01)
