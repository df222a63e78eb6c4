import math
import shutil

import cv2
import numpy as np
import pytest
import torch
from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation, Dinov2Config, DPTImageProcessor

from training.cli import main
from training.depth.hub_teacher import HubTeacher
from training.depth.losses import LogDepthWeights, log_depth_losses
from training.depth.teacher import Teacher
from training.export import Graph, export_onnx
from training.recipe import SHIPPED_WEIGHTS
from training.weight_files import Description
from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.verified_engine import difference
from uw_depth_ros.errors import InputError

from samples import SHIPPED_MODELS, relative_difference


def test_losses_match_values_worked_out_by_hand_and_ignore_unknown_pixels():
    log_depth = torch.tensor([[[[1.0, 3.0, 50.0]]]], requires_grad=True)
    losses = log_depth_losses(log_depth, torch.tensor([[[[1, 1, math.nan]]]]), LogDepthWeights(1, 0.1, 1))
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(
        {"shape": 1, "metres": 0.2, "gradient": 0.5}
    )
    sum(losses.values()).backward()
    assert log_depth.grad[0, 0, 0, 2] == 0


def test_export_builds_an_engine_when_asked(tmp_path):
    pytest.importorskip("tensorrt_rtx")
    assert main(["export", "engine=fp16", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "flight.fp16.engine").stat().st_size > 10**6


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_each_shipped_model_is_the_export_of_its_shipped_weights(tmp_path, name):
    assert main(["export", f"weights={SHIPPED_WEIGHTS}/{name}.safetensors", "--out", str(tmp_path)]) == 0
    exported, shipped = OnnxRuntimeBackend(tmp_path / f"{name}.onnx"), OnnxRuntimeBackend(name)
    probe = probe_inputs(shipped.model.input_shapes)
    assert difference(exported.run(probe), shipped.run(probe))[0] < 1e-5
    assert exported.model.metadata == shipped.model.metadata


def test_an_export_that_differs_from_torch_is_not_written(tmp_path):
    class Drifting(torch.nn.Module):
        calls = 0

        def forward(self, image):
            self.calls += 1
            return (image.float() * self.calls,)

    graph = Graph(Drifting(), "depth", {"image": (1, 8, 8, 3)}, ("fine",))
    with pytest.raises(InputError, match="fine differs from torch"):
        export_onnx(graph, Description("", {}, "", ""), tmp_path / "a.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"), [("site.json", "evaluation site"), ("3.depth.png", "3.depth.png is missing")]
)
def test_evaluation_sites_and_incomplete_pairs_are_refused(tmp_path, rgbd_folder, capsys, change, cause):
    path = shutil.copytree(rgbd_folder, tmp_path / "rgbd") / change
    path.unlink() if path.exists() else path.touch()
    assert main(["teacher-cpu", f"scenes.rgbd={tmp_path}", "photos=", "--out", str(tmp_path / "run")]) == 1
    assert cause in capsys.readouterr().err


def test_only_the_teachers_last_blocks_learn_and_workers_change_nothing(tmp_path, small_teacher):
    overrides, frozen = small_teacher
    for workers in (0, 2):
        more = ["network.tuned_blocks=1", "scenes.rendered=13", "machine.accelerator=cpu", f"machine.workers={workers}"]
        assert main(["teacher", *overrides, *more, "machine.precision=32-true", f"--out={tmp_path}/{workers}"]) == 0
    before, after, shared = (
        Teacher.load(path).backbone.state_dict() for path in (frozen, *sorted(tmp_path.glob("*/teacher.safetensors")))
    )
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert any(name.endswith("bias") for name in changed)
    assert all(".layer.1." in name for name in changed)
    assert all(torch.equal(after[name], shared[name]) for name in after)


def test_a_hugging_face_depth_model_teaches_in_place_of_ours(tmp_path, rgbd_folder, capsys):
    backbone = Dinov2Config(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    sizes = {"reassemble_hidden_size": 16, "neck_hidden_sizes": [8] * 4, "fusion_hidden_size": 8, "head_hidden_size": 8}
    DepthAnythingForDepthEstimation(DepthAnythingConfig(backbone_config=backbone, **sizes)).save_pretrained(
        tmp_path / "da"
    )
    DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(tmp_path / "da")
    arguments = [
        "flight-cpu",
        f"photos={rgbd_folder}",
        "scenes.rgbd=",
        "scenes.rendered=1",
        "cut_outs=1",
        "pretrained=false",
    ]
    arguments += ["network.width=64", "network.height=64", "loop.steps=2", "loop.batch_size=2", f"--out={tmp_path}/run"]
    assert main([*arguments, f"teacher={tmp_path}/mistyped"]) == 1
    assert "mistyped" in capsys.readouterr().err
    assert main([*arguments, f"teacher={tmp_path}/da", "typical_m=7"]) == 0
    student = OnnxRuntimeBackend(tmp_path / "run/flight.onnx")
    assert student.model.metadata["training_data"].endswith("teacher: da")
    held_out = np.load(tmp_path / "run/cache/held_out.npy")
    assert np.median(student.run({"image": held_out})["fine"]) == pytest.approx(7, rel=0.02)


@pytest.mark.parametrize("answer", [lambda depth_m: 7 * depth_m, lambda depth_m: 40 / depth_m + 3])
def test_a_hub_model_may_answer_in_depth_or_its_inverse_at_any_scale(monkeypatch, estimator, rgb, answer):
    def depth_m(picture):
        return estimator.raw_outputs(cv2.resize(np.asarray(picture), estimator.model.size))["fine"]

    def model(picture):
        return {"predicted_depth": torch.from_numpy(answer(depth_m(picture)))}

    monkeypatch.setattr("transformers.pipeline", lambda *_, **__: model)
    label_m = HubTeacher("any", torch.device("cpu")).label(rgb)
    assert relative_difference(cv2.resize(label_m, estimator.model.size), depth_m(rgb)) < 0.08
