"""What each source of data adds to the flight model: short runs of its recipe, each with one source more."""

import argparse
from pathlib import Path

from training.cli import main as uw_train
from training.data.folders import split_photos
from uw_depth_ros import DepthEstimator
from uw_depth_ros.core.evaluation import Method, score_site
from uw_depth_ros.core.metrics import mean_scores
from uw_depth_ros.core.table import markdown_table

from flight_model import DATA, rendered_figures, unseen_scenes

_SHORT = ("flight-cpu", "loop.steps=600", "scenes.tank_share=0")
RUNS = {
    "RGB-D in air": ["photo_share=0", "scenes.rendered_share=0", "physical_water=false"],
    "+ physical water": ["photo_share=0", "scenes.rendered_share=0"],
    "+ rendered scenes": ["photo_share=0"],
    "+ teacher-labelled photos (the recipe)": [],
    "+ the translator": ["translated_share=0.35"],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of a flight-cpu run, whose cache is shared")
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    options = parser.parse_args()
    scenes, rows = unseen_scenes(240, split_photos([str(DATA / "underwater")])[1]), []
    for number, (name, overrides) in enumerate(RUNS.items()):
        out = options.run / f"sources_{number}"
        if not (out / "flight.onnx").exists():
            out.mkdir(exist_ok=True)
            if not (out / "cache").exists():
                (out / "cache").symlink_to("../cache")
            if status := uw_train([*_SHORT, *overrides, *options.overrides, "--out", str(out)]):
                raise SystemExit(status)
        estimator = DepthEstimator(out / "flight.onnx", "onnxruntime")
        methods = {"model": Method(estimator.estimate)}
        real = mean_scores(score_site(site, methods).by_method["model"] for site in (DATA / "eval").iterdir())
        rendered, _, ropes = list(rendered_figures(estimator, scenes).values())[:3]
        rows.append([name, *(f"{each:.3f}" for each in (real.abs_rel, real.rho, rendered, ropes))])
    print(markdown_table(("data", "AbsRel, real", "rho, real", "AbsRel, rendered", "ropes within 25%"), rows))
