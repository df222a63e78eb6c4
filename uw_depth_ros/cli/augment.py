"""uw-depth augment: the node's captures, made from a recording."""

import math
from argparse import Namespace
from collections import Counter

from uw_depth_ros.cli.batch import for_each_frame
from uw_depth_ros.cli.frame_depths import FrameDepths
from uw_depth_ros.core.augmenter import Augmenter, Shot
from uw_depth_ros.core.capture_settings import CaptureSettings
from uw_depth_ros.core.dataset import CannotStore
from uw_depth_ros.core.encodings import size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.frame import Frame, Take
from uw_depth_ros.core.fusion import Seen
from uw_depth_ros.core.parameters import changed
from uw_depth_ros.errors import InputError


def run(options: Namespace) -> int:
    for path in options.inputs:
        if options.out.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{options.out} lies in {path}, so captures would be read as input: choose another --out")
    names = ("variants", "translator", "extra_translators", "min_free_mb", "capture_period_s")
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    settings = changed(CaptureSettings(dataset_dir=str(options.out)), given)
    machine = (options.backend, options.threads, options.precision)
    outcomes: Counter[str] = Counter()
    due_s: dict[Take, float] = {}
    with DepthEstimator(options.model, *machine) as estimator, Augmenter(settings, *machine) as augmenter:
        depths = FrameDepths(estimator, options)

        def capture(frame: Frame) -> None:
            rgb = frame.read()
            depth, take = depths.depth(frame, rgb), frame.take or Take()  # every frame, for the filters' sake
            if frame.moment.arrival_s < due_s.get(take, -math.inf) - 1e-6:
                return
            due_s[take] = frame.moment.arrival_s + settings.capture_period_s
            if depth.blindness or augmenter.repeats_a_capture(depth.view):
                outcomes[depth.blindness or "near-duplicate"] += 1
                return
            shot = Shot(
                rgb, Seen(depth, frame.moment, frame.frame_id), estimator.model, depths.sparse(frame, size_of(rgb))
            )
            augmenter.capture(shot, take.sensors, depths.rigging, settings)
            outcomes["written"] += 1

        try:
            status = for_each_frame(options.inputs, depths.topics, capture, fatal=(CannotStore,))
        finally:
            written = outcomes.pop("written", 0)
            print(
                f"wrote {written} captures to {options.out}",
                *(f"skipped {n} {why}" for why, n in outcomes.items()),
                sep="; ",
            )
    return status if written else 1
