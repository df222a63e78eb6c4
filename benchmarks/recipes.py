"""Each CPU recipe's step on one thread, and its wait for a batch, with the recipe's own networks."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from training.cli import main as uw_train
from training.recipe import load_recipe, shipped_recipes
from uw_depth_ros.core.table import markdown_table

from commands import VGA, dataset, folder

_TAGS = ("seconds/learning", "seconds/waiting for the batch")


def small_data(scratch: Path) -> dict[str, list[str]]:
    """For each job, overrides that shorten what comes before its first step, and change no step."""
    photos, pair = (
        folder(scratch / "photos", 8, VGA),
        [f"source={scratch}/photos/0.jpg", f"target={scratch}/photos/3.jpg"],
    )
    scenes = ["scenes.rendered=8", "scenes.rgbd=", f"photos={photos}"]
    return {
        "teacher": [*scenes, "samples=16"],
        "distil": [*scenes, "cut_outs=8"],
        "adapt": [f"dataset={dataset(scratch / 'captures', 4, VGA)}", "scenes.rendered=8", "translated_share=0"],
        "synthesis": ["data.scenes.rendered=8", "data.scenes.rgbd=", "data.scenes.held_out=0"],
        "two-image": pair,
        "adain-decoder": [f"photos={photos}"],
    }


def seconds(run: Path) -> list[float]:
    """In the run's slowest stage, without its first step."""
    boards = [EventAccumulator(str(path)).Reload() for path in run.rglob("events.out.*")]
    return max([float(np.median([each.value for each in board.Scalars(tag)[1:]])) for tag in _TAGS] for board in boards)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    on_cpu = [name for name in shipped_recipes() if name.endswith("-cpu") and "fine-tune" not in name]
    parser.add_argument("recipes", nargs="*", default=[*on_cpu, "translator", "adapt"], metavar="RECIPE")
    machine = ["machine.accelerator=cpu", "machine.threads=1", "machine.workers=0"]
    rows = []
    with tempfile.TemporaryDirectory() as root:
        overrides = small_data(Path(root))
        for name in parser.parse_args().recipes:
            if (job := load_recipe(name).job) in overrides:
                loop = "decoder.loop" if job == "adain-decoder" else "loop"
                short = [f"{loop}.steps=4", f"{loop}.log_every=1", *machine]
                failed = uw_train([name, *overrides[job], *short, "--out", str(out := Path(root, name))])
                rows.append([name, *(["did not run"] * 2 if failed else (f"{each:.3f}" for each in seconds(out)))])
    print(markdown_table(("recipe", "learning, s", "loading, s"), rows))
