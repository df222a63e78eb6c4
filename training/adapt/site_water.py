"""The paper's FT: a translator trained on to a site's water."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from training.recipe import SHIPPED_WEIGHTS, load_recipe
from training.run import Run
from training.synthesis import job as synthesis
from uw_depth_ros.core.encodings import RgbImage

# With the class loss, the class that the site is less like would keep its old colour.
_FINE_TUNING = ("rates.translator=5e-4", "rates.discriminators=5e-4", "weights.water_class=0")


def fine_tuned_translator(views: Sequence[RgbImage], overrides: Sequence[str], run: Run) -> Path:
    """From the shipped translator and rendered scenes, so that it needs no other data."""
    start = [f"start={SHIPPED_WEIGHTS}", "data.scenes.rgbd=", "data.submerged_share=0", *_FINE_TUNING]
    settings = load_recipe("translator").settings(synthesis.Settings, [*start, *overrides])
    stage = replace(run, out=run.out / "translator")
    synthesis.main(settings, stage, np.stack(views))
    run.fabric.barrier()
    return stage.out / "translator.onnx"
