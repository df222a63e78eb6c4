"""Train the flight model on, for the site that a folder of captures shows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from omegaconf import MISSING

from training.adapt.site import SiteFrame, read_site, split
from training.adapt.site_water import fine_tuned_translator
from training.adapt.verdict import errors, verdict
from training.cache import cached
from training.data.augment import random_view
from training.depth import mobile
from training.depth.hub_teacher import surface_depth
from training.depth.labels import labelled
from training.depth.student import StudentSettings, StudentTask
from training.export import export_onnx
from training.export_job import deliver, load_network
from training.loop import require_positive, train
from training.run import Run
from training.scenes import Scenes, SceneSettings, stored_size
from training.translated_scenes import TranslatedScenes
from training.weight_files import Description
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.errors import InputError


@dataclass
class Settings(StudentSettings):
    dataset: str = MISSING
    truth: str = ""
    """A folder of the site's pictures with true depth, to score on. It is never learned from."""
    start: str = MISSING
    teacher: str = MISSING
    most_captures: int = 400
    teacher_share: float = 0.6
    """Of each label. The rest is the starting model's own depth: the two err in different ways."""
    capture_share: float = 0.5
    translated_share: float = 0.3
    """Scenes with true depth in the site's water, and the captures' variants. The rest is in physical water."""
    fine_tune: list[str] = field(default_factory=list)
    """Overrides of the translator recipe."""
    scenes: SceneSettings = field(default_factory=SceneSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("most_captures",))
        if not 0 < self.teacher_share <= 1:
            raise InputError("teacher_share must be above 0, and at most 1")
        if min(self.capture_share, self.translated_share) < 0 or self.capture_share + self.translated_share > 1:
            raise InputError("capture_share and translated_share are shares of one batch, so at most 1 together")


class SiteData:
    def __init__(self, settings: Settings, frames: Sequence[SiteFrame], start: DepthEstimator, run: Run) -> None:
        self._settings, self._frames, self._size = settings, frames, start.model.size
        views = [frame.view for frame in frames]

        def rows() -> list[tuple[np.ndarray]]:
            taught, share = labelled(views, settings.teacher, run), settings.teacher_share
            labels_m = [
                frame.at_size(label_m) ** share * frame.at_size(surface_depth(start, rgb)) ** (1 - share)
                for frame, (rgb, label_m) in zip(frames, taught, strict=True)
            ]
            return [(label_m,) for label_m in _in_true_metres(frames, labels_m)]

        (self._labels_m,) = cached(run, ("labels",), len(frames), rows)
        self._scenes = Scenes(settings.scenes, self._size, run, views, frames[-1].pinhole)
        if settings.translated_share:
            self._translated = TranslatedScenes(
                self._scenes, fine_tuned_translator(views, settings.fine_tune, run), run
            )

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        choice, index = rng.uniform() - self._settings.capture_share, int(rng.integers(len(self._frames)))
        rgb, variants = self._frames[index].view, self._frames[index].variants
        if choice >= self._settings.translated_share:
            return self._scenes.draw(rng)
        if choice >= 0:
            if not variants or rng.uniform() > 0.2:
                return self._translated.draw(rng)
            rgb = variants[rng.integers(len(variants))]
        return random_view(rgb, self._labels_m[index], self._size, rng, smallest=0.9)


def _in_true_metres(frames: Sequence[SiteFrame], labels_m: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The labels, fitted to the measurements. A frame with none takes the others' typical scale."""
    corrections = [frame.correction(label_m) for frame, label_m in zip(frames, labels_m, strict=True)]
    typical = float(np.median([np.median(each) for each in corrections if each is not None] or [0]))
    return [
        (label_m * np.exp(typical if each is None else each)).astype(np.float16)
        for label_m, each in zip(labels_m, corrections, strict=True)
    ]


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
        learned = f"{len(frames)} model-labelled captures and rendered scenes; before that, {start.training_data}"
        _conclude(
            network,
            replace(start, recipe=run.recipe, training_data=learned),
            before,
            errors(flying(), withheld, truth),
            settings,
            run,
        )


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
