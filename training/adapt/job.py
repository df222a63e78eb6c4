"""Train the flight model on, for the site that a folder of captures shows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from omegaconf import MISSING

from training.adapt.site import SiteFrame, read_site, split
from training.adapt.site_data import SiteData, SiteSettings
from training.adapt.verdict import errors, verdict
from training.delivery import deliver, load_network
from training.depth import mobile
from training.depth.student import StudentSettings, StudentTask
from training.export import export_onnx
from training.loop import require_positive, train
from training.run import Run
from training.scenes import stored_size
from training.weight_files import Description
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.errors import InputError


@dataclass
class Settings(StudentSettings, SiteSettings):
    dataset: str = MISSING
    truth: str = ""
    """A folder of the site's pictures with true depth, to score on. It is never learned from."""
    start: str = MISSING
    most_captures: int = 400

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("most_captures",))
        self.check()


def main(settings: Settings, run: Run) -> None:
    network, start = load_network(Path(settings.start).expanduser())
    if start.architecture != mobile.ARCHITECTURE:
        raise InputError(f"start: {settings.start} is a {start.architecture} network, and only the flight model adapts")
    size, truth = (
        (network.shape.width, network.shape.height),
        Path(settings.truth).expanduser() if settings.truth else None,
    )
    frames, withheld = split(read_site(Path(settings.dataset).expanduser(), settings.most_captures, stored_size(size)))

    def flying() -> DepthEstimator:
        with TemporaryDirectory() as scratch:
            export_onnx(network.graph(), start, path := Path(scratch, "model.onnx"))
            return DepthEstimator(path, "onnxruntime")

    before = errors(unadapted := flying(), withheld, truth)
    if not any(frame.is_measured for frame in frames):
        before.pop("true depth", None)  # nothing here teaches the site's metres
    train(StudentTask(network, settings, SiteData(settings, frames, unadapted, run).draw), settings.loop, run)
    if run.is_main:
        # The labels are partly the model's own, so fitting them makes it surer than it has any right to be.
        network.doubt_factor *= max(1.0, _typical_doubt(unadapted, frames) / _typical_doubt(flying(), frames))
        learned = f"{len(frames)} model-labelled captures and rendered scenes; before that, {start.training_data}"
        _conclude(
            network,
            replace(start, recipe=run.recipe, training_data=learned),
            before,
            errors(flying(), withheld, truth),
            settings,
            run,
        )


def _typical_doubt(estimator: DepthEstimator, frames: Sequence[SiteFrame]) -> float:
    views = (estimator.estimate(frame.view).view for frame in frames)
    return float(np.median([np.median(estimator.raw_outputs(view)["uncertainty"]) for view in views]))


def _conclude(
    network: mobile.MobileDepth,
    description: Description,
    before: dict[str, float],
    after: dict[str, float],
    settings: Settings,
    run: Run,
) -> None:
    outcome = verdict(before, after)
    (run.out / "report.json").write_text(
        json.dumps({"verdict": outcome, "before": before, "after": after}, indent=2) + "\n"
    )
    if before:
        rows = [[name, f"{error:.3f}", f"{after.get(name, np.nan):.3f}"] for name, error in before.items()]
        print(markdown_table(("relative error on withheld", "before", "after"), rows))
    if outcome in ("worse", "no better"):
        for stale in run.out.glob("adapted.*"):  # from a shorter run in this folder
            stale.rename(stale.with_name(f"earlier-{stale.name}"))
        raise InputError(f"the adapted model is {outcome}, so none is written: keep the model that you have")
    deliver("adapted", network, description, settings, run)
    print(
        outcome if before else "unverified: it takes ten captures with ranges or points, or truth=DIR, to score a model"
    )
