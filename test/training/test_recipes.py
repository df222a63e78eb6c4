from importlib import import_module
from operator import attrgetter

import pytest
import torch

from training.cli import JOBS, main
from training.depth import distil_job
from training.features import Features
from training.recipe import load_recipe, shipped_recipes


def test_every_shipped_recipe_is_listed_and_names_a_job(capsys):
    assert main(["--list"]) == 0
    listing = capsys.readouterr().out
    for name in shipped_recipes():
        recipe = load_recipe(name)
        assert recipe.about
        assert recipe.about in listing
        assert import_module(JOBS[recipe.job]).Settings


@pytest.mark.parametrize(
    ("recipe", "key"),
    [("paper", "features"), ("two-image", "decoder.network.encoder"), ("two-image", "sifid")],
)
def test_the_feature_networks_of_the_full_recipes_give_their_layers(recipe, key):
    """The other tests put a tiny network in their place."""
    loaded = load_recipe(recipe)
    pair = ["source=a.jpg", "target=b.jpg"] * (recipe == "two-image")
    overrides = [*pair, "machine.accelerator=cpu", f"{key}.pretrained=false"]
    features = attrgetter(key)(loaded.settings(import_module(JOBS[loaded.job]).Settings, overrides))
    assert len(Features(features)(torch.zeros(1, 3, 64, 64))) == len(features.layers)


def test_a_file_extends_a_recipe_and_overrides_win(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "extends: flight-cpu\r\nlearning_rate: 1e-4\r\nloop: {steps: 7}\r\n", "utf-8-sig"
    )
    overrides = ["loop.batch_size=3", "photos=[a b, c]", "teacher=dive #2: ${x}.safetensors", "pretrained=false"]
    settings = load_recipe(str(tmp_path / "mine.yaml")).settings(distil_job.Settings, overrides)
    assert (settings.learning_rate, settings.loop.steps, settings.loop.batch_size) == (1e-4, 7, 3)
    assert (settings.photos, settings.teacher, settings.pretrained) == (
        ["a b", "c"],
        "dive #2: ${x}.safetensors",
        False,
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fligth"], "fligth: no such recipe"),
        (["flight-cpu", "loop.step=3"], "no setting loop.step"),
        (["flight-cpu", "loop.steps=many"], "loop.steps"),
        (["flight-cpu", "loop.steps=0"], "loop.steps must be above 0"),
        (["flight-cpu", "steps"], "key=value"),
        (["flight-cpu", "machine.precision=8"], "machine.precision must be"),
        (["teacher-cpu", "scenes.rgbd=/no/folder", "photos="], "/no/folder: no such folder"),
        (["export", "weights=/no/file"], "/no/file: no such weights"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(tmp_path, capsys, arguments, cause):
    assert main([*arguments, "--out", str(tmp_path / "run")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "run").exists()
