"""uw-train: run a recipe."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from uw_depth_ros.errors import InputError, exit_status

JOBS = {
    "teacher": "training.depth.teacher_job",
    "distil": "training.depth.distil_job",
    "synthesis": "training.synthesis.job",
    "synthesise": "training.synthesis.dataset_job",
    "sheets": "training.synthesis.sheets_job",
    "two-image": "training.two_image.job",
    "adain-decoder": "training.two_image.decoder_job",
    "adapt": "training.adapt.job",
    "prepare": "training.prepare_job",
    "export": "training.export_job",
}
"""Each module has a dataclass `Settings`, and `main(settings, run)`."""


def run_recipe(name: str, overrides: Sequence[str], out: Path) -> None:
    from training.recipe import load_recipe

    recipe = load_recipe(name)
    if recipe.job not in JOBS:
        raise InputError(f"{name}: unknown job {recipe.job}; the jobs are {', '.join(JOBS)}")
    from training.run import Run

    job = import_module(JOBS[recipe.job])
    settings = recipe.settings(job.Settings, overrides)
    job.main(settings, Run.start(recipe.name, settings, out))


def _list_recipes() -> None:
    from training.recipe import load_recipe, shipped_recipes

    for name in shipped_recipes():
        print(f"{name:28}{load_recipe(name).about}")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="uw-train", description="Run a recipe. The same command resumes it.")
    parser.add_argument("recipe", nargs="?", help="a shipped recipe's name, or a YAML file")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as loop.steps=100")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the run's folder")
    parser.add_argument("--list", action="store_true", help="list the shipped recipes")
    options = parser.parse_intermixed_args(arguments)
    if not options.list and not (options.recipe and options.out):
        parser.exit(2, "uw-train: give a RECIPE and --out DIR, or --list\n")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        return exit_status(
            "uw-train",
            _list_recipes if options.list else lambda: run_recipe(options.recipe, options.overrides, options.out),
        )
    except ModuleNotFoundError as error:
        print(f"uw-train: {error.name} is not installed: run scripts/setup --training", file=sys.stderr)
        return 1
