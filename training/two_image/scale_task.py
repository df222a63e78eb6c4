"""Training one scale, in both directions, above the frozen scales below it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from training.loop import Batch, Losses, Phase, require_positive
from training.tensors import to_pictures
from training.two_image.objective import Direction, Given, Weights
from training.two_image.pyramid import climb, enlarged
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.preview import contact_sheet

DIRECTIONS = ("X to Y", "Y to X")


@dataclass
class Schedule:
    learning_rate: float = 5e-4
    drop_share: float = 0.4
    """After this share of a scale's steps, the rate falls to a tenth."""
    discriminator_turns: int = 3
    generator_turns: int = 3
    """Both in each step."""
    finer_share: float = 1.0
    """The coarsest scale takes `loop.steps`, and each of the others this share of the one before."""

    def __post_init__(self) -> None:
        require_positive(self, "schedule.")


@torch.no_grad()
def given_by(
    frozen: Sequence[nn.Module],
    frozen_inverse: Sequence[nn.Module],
    sources: Sequence[Tensor],
    targets: Sequence[Tensor],
    alpha: float,
    restyle: nn.Module | None,
) -> Given:
    """For the scale above the frozen ones."""
    source, target = sources[len(frozen)], targets[len(frozen)]
    translated = climb(frozen, sources)
    return Given(
        source,
        target,
        coarser_translated=enlarged(translated, source),
        coarser_restored=enlarged(climb(frozen_inverse, translated), source),
        coarser_target=enlarged(climb(frozen, targets), target),
        alpha=alpha,
        restyled=restyle(source, target, alpha) if restyle else None,
    )


class ScaleTask:
    def __init__(self, directions: Sequence[Direction], schedule: Schedule, weights: Weights, steps: int) -> None:
        self._directions = dict(zip(DIRECTIONS, directions, strict=True))
        self._schedule, self._weights, self._steps = schedule, weights, steps
        self.networks = nn.ModuleDict(
            {
                "generators": nn.ModuleList(each.generator for each in directions),
                "discriminators": nn.ModuleList(each.discriminator for each in directions),
            }
        )

    def phases(self) -> list[Phase]:
        schedule = self._schedule

        def rate(step: int) -> float:
            return schedule.learning_rate * (1 if step < schedule.drop_share * self._steps else 0.1)

        judge, generate = (
            Phase(
                name, torch.optim.Adam(self.networks[name].parameters(), betas=(0.5, 0.999), fused=True), rate, losses
            )
            for name, losses in (("discriminators", self._judge), ("generators", self._generate))
        )
        return [judge] * schedule.discriminator_turns + [generate] * schedule.generator_turns

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        """Empty: every step sees the same two pictures."""
        return {}

    def picture(self, batch: Batch) -> RgbImage:
        rows = [
            (each.given.source, translated := each.translate(), each.restore(translated))
            for each in self._directions.values()
        ]
        return contact_sheet([list(to_pictures(torch.cat(row)).cpu().numpy()) for row in rows])

    def _judge(self, batch: Batch) -> Losses:
        return {
            f"{name}/{term}": loss
            for name, each in self._directions.items()
            for term, loss in each.discriminator_losses(self._translated(name, batch).detach(), self._weights).items()
        }

    def _generate(self, batch: Batch) -> Losses:
        losses = {
            f"{name}/{term}": loss
            for name, each in self._directions.items()
            for term, loss in each.generator_losses(self._translated(name, batch), self._weights).items()
        }
        batch.clear()  # the generators are about to move
        return losses

    def _translated(self, name: str, batch: Batch) -> Tensor:
        """Made once for all of the discriminators' turns and the generators' first."""
        if name not in batch:
            batch[name] = self._directions[name].translate()
        return batch[name]
