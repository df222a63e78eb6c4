import json
import shutil

import numpy as np
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from training.cli import main
from training.recipe import load_recipe
from training.run import Run
from training.synthesis.job import Settings, SynthesisTask
from uw_depth_ros.core.image_files import list_images, read_rgbd


def train(overrides, out, *more):
    return main(["paper-cpu", *overrides, "machine.accelerator=cpu", *more, "--out", str(out)])


def test_the_full_recipe_holds_the_papers_numbers_and_the_cpu_one_changes_no_switch():
    paper, cpu = (load_recipe(name).settings(Settings, ["machine.accelerator=cpu"]) for name in ("paper", "paper-cpu"))
    assert list(vars(paper.weights).values()) == [1, 1, 0.1, 0.1, 1, 50]
    assert (paper.loop.steps, paper.loop.batch_size, paper.data.patch) == (80000, 10, [128, 128])
    assert list(vars(paper.rates).values()) == [5e-5, 5e-5, 2e-4, 0]
    assert (cpu.data.continuous, cpu.data.latent, cpu.depth.coarse_to_fine) == (False, True, True)


def test_each_phase_moves_only_its_own_networks(small_synthesis, tmp_path):
    settings = load_recipe("paper-cpu").settings(Settings, [*small_synthesis, "machine.accelerator=cpu"])
    task = SynthesisTask(settings, Run.start("test", settings, tmp_path))
    batch = {name: torch.from_numpy(array) for name, array in task.batch(np.random.default_rng(0), 2).items()}
    parts = {
        "G_u": task.translator,
        "trunk": task.water_discriminator.trunk,
        "realness": task.water_discriminator.realness,
        "water": task.water_discriminator.water,
        "Q": task.water_discriminator.latent,
        "G_d1": task.depth_generators.coarse_generator,
        "G_d2": task.depth_generators.fine_generator,
        "D_d": task.depth_discriminator,
    }
    reached = {}
    for phase in task.phases():
        own = set(phase.optimizer.param_groups[0]["params"])
        for name, loss in phase.losses(batch).items():
            task.networks.zero_grad()
            loss.backward(retain_graph=True)
            touched = {part: [w for w in module.parameters() if w.grad is not None] for part, module in parts.items()}
            reached[f"{phase.name}/{name}"] = {part for part, weights in touched.items() if own & set(weights)}
            assert phase.name == "G_u" or not touched["G_u"]
    assert reached == {
        **{f"G_u/{name}": {"G_u"} for name in ("adversarial", "class", "feature", "reconstruction", "diversity")},
        "G_u/info": {"G_u", "Q"},
        "D_u/adversarial": {"trunk", "realness"},
        "D_u/class": {"trunk", "water"},
        "G_d/adversarial": {"G_d1", "G_d2"},
        "G_d/coarse": {"G_d1"},
        "G_d/fine": {"G_d1", "G_d2"},
        "D_d/adversarial": {"D_d"},
    }


def test_a_tiny_run_learns_water_and_depth(small_synthesis, tmp_path):
    assert train(small_synthesis, tmp_path, "loop.steps=200", "loop.log_every=1") == 0
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for name in ("G_u/class", "D_u/class", "G_d/coarse"):
        values = [event.value for event in board.Scalars(name)]
        assert np.mean(values[-30:]) < 0.85 * np.mean(values[:10]), name


def test_a_resumed_run_equals_an_unbroken_one(small_synthesis, tmp_path):
    for out, steps in (("broken", 2), ("broken", 4), ("unbroken", 4)):
        assert train(small_synthesis, tmp_path / out, f"loop.steps={steps}", "rates.decay_share=0") == 0
    resumed, unbroken = (torch.load(tmp_path / out / "checkpoint.pt")["states"] for out in ("broken", "unbroken"))
    torch.testing.assert_close(resumed["networks"], unbroken["networks"], rtol=0, atol=0)


def test_an_empty_class_or_a_wrong_folder_is_named_and_claims_nothing(small_synthesis, photo_folder, tmp_path, capsys):
    shutil.copytree(photo_folder / "blue", tmp_path / "photos/blue")
    assert train(small_synthesis, tmp_path / "run", f"data.photos={tmp_path}/photos") == 1
    assert "the class green is empty" in capsys.readouterr().err
    assert train(small_synthesis, tmp_path / "run", "data.scenes.rgbd=typo") == 1
    assert train(small_synthesis, tmp_path / "run") == 0


def test_a_synthetic_dataset_grows_without_changing_and_reads_as_rgbd(tmp_path):
    command = ["synthesise", "scenes.rendered=2", "width=96", "height=64", "--out", str(tmp_path)]
    assert main([*command, "count=2"]) == 0
    first = (tmp_path / "rgbd/000001.jpg").read_bytes()
    (tmp_path / "rgbd/000001.jpg").unlink()
    assert main([*command, "count=5"]) == 0
    assert (tmp_path / "rgbd/000001.jpg").read_bytes() == first
    assert [read_rgbd(image)[1].shape for image in list_images(tmp_path / "rgbd")] == [(64, 96)] * 5
    assert json.loads((tmp_path / "rgbd/000001.json").read_text())["greenness"] == 1
