"""A training step of framework 2, beside the straightforward way to write it, in one run on one thread."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.data.dives import dive
from training.loop import Batch, Losses, Phase, advance
from training.recipe import SHIPPED_WEIGHTS, load_recipe
from training.run import Machine, Run
from training.two_image.adain import StyleTransfer
from training.two_image.job import Domain, Settings
from training.two_image.networks import Cbam
from training.two_image.scale_task import ScaleTask
from uw_depth_ros.core.table import markdown_table


def textbook_cbam(cbam: Cbam, features: Tensor) -> Tensor:
    weights = cbam.channels(features.mean((2, 3))) + cbam.channels(features.amax((2, 3)))
    features = features * weights.sigmoid()[..., None, None]
    return features * cbam.places(torch.stack([features.mean(1), features.amax(1)], dim=1)).sigmoid()


def phases(settings: Settings, scale: int, restyle: nn.Module, straightforward: bool) -> list[Phase]:
    torch.manual_seed(0)
    source, target = (Domain(rgb, settings.pyramid, torch.device("cpu")) for rgb, _ in dive(2, (384, 256)))

    def task() -> ScaleTask:
        directions = source.towards(target, scale, 0.5, restyle), target.towards(source, scale, 0.5, restyle)
        return ScaleTask(directions, settings.schedule, settings.weights, 1)

    kept = task()
    kept.networks.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if not straightforward:
        return kept.phases()
    for module in kept.networks.modules():
        if isinstance(module, Cbam):
            module.forward = partial(textbook_cbam, module)  # type: ignore[method-assign]

    def afresh(turn: int) -> Callable[[Batch], Losses]:
        """Every turn runs the frozen scales, AdaIN and the generators again."""
        return lambda _: task().phases()[turn].losses({})

    return [replace(phase, losses=afresh(turn)) for turn, phase in enumerate(kept.phases())]


def seconds(turns: list[Phase], run: Run) -> float:
    start_s, batch = time.perf_counter(), Batch()
    for phase in turns:
        advance(phase, batch, 1, run.fabric)
    return time.perf_counter() - start_s


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="of two-image-cpu")
    recipe = load_recipe("two-image-cpu").settings(Settings, ["source=", "target=", *parser.parse_args().overrides])
    one_thread = Run.start("step", replace(recipe, machine=Machine("cpu", "32-true", threads=1)), Path("out/step"))
    transfer = StyleTransfer.load(SHIPPED_WEIGHTS / "adain.safetensors")
    rows = []
    for level in (0, 2, 5):
        versions = [phases(recipe, level, transfer, straightforward) for straightforward in (True, False)]
        plain_s, lean_s = np.median([[seconds(turns, one_thread) for turns in versions] for _ in range(3)], axis=0)
        rows.append([str(level), f"{plain_s:.2f}", f"{lean_s:.2f}", f"{plain_s / lean_s:.2f}"])
    print(markdown_table(("scale", "straightforward, s", "ours, s", "gain"), rows))
