"""The losses of one direction at one scale. The names are for X to Y; Y to X swaps the two."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from training.loop import Losses
from training.tensors import distance

_ENOUGH_OUTLINE = 0.75


@dataclass
class Weights:
    cycle: float = 1.0
    identity: float = 1.0
    total_variation: float = 0.1
    gradient_penalty: float = 0.1
    consistency: float = 0.1
    """Of each style-independent loss."""
    colour: float = 0.0
    """Not in the paper. A normalised discriminator is blind to mean colour, and slow to learn that a sonar has none."""
    outline: float = 0.0
    """Not in the paper. In a short run the cycle can hide the object in faint patterns, and lose it to the eye."""


@dataclass(frozen=True)
class Given:
    """What stays the same while a scale trains."""

    source: Tensor
    """I_X"""
    target: Tensor
    """I_Y"""
    coarser_translated: Tensor
    """From the frozen scales below: G_XY(I_X)."""
    coarser_restored: Tensor
    """G_YX(G_XY(I_X))"""
    coarser_target: Tensor
    """G_XY(I_Y)"""
    alpha: float
    restyled: Tensor | None
    """I_X' of equation 11. None leaves out the style-independent losses."""


@dataclass(frozen=True)
class Direction:
    generator: nn.Module
    """G_XY"""
    inverse: nn.Module
    """G_YX"""
    discriminator: nn.Module
    """D_Y"""
    given: Given

    def translate(self) -> Tensor:
        return self.generator(self.given.source, self.given.coarser_translated)

    def restore(self, translated: Tensor) -> Tensor:
        return self.inverse(translated, self.given.coarser_restored)

    def generator_losses(self, translated: Tensor, weights: Weights) -> Losses:
        given = self.given
        return {
            "adversarial": -self.discriminator(translated).float().mean(),
            "cycle": weights.cycle * distance(self.restore(translated), given.source),
            "identity": weights.identity * distance(self.generator(given.target, given.coarser_target), given.target),
            "total variation": weights.total_variation * total_variation(translated),
            "colour": weights.colour * distance(palette(translated), palette(given.target)),
            "outline": weights.outline * (_ENOUGH_OUTLINE - outline_kept(translated, given.source)).relu(),
        }

    def discriminator_losses(self, translated: Tensor, weights: Weights) -> Losses:
        given, judge = self.given, self.discriminator
        losses = {
            "adversarial": judge(translated).float().mean() - judge(given.target).float().mean(),
            "gradient penalty": weights.gradient_penalty * gradient_penalty(judge, given.target, translated),
        }
        if given.restyled is not None:
            verdict = judge(given.source)
            mixed = given.alpha * given.source + (1 - given.alpha) * translated  # equations 7 and 9
            losses["instance level"] = weights.consistency * distance(verdict, judge(mixed))  # 8 and 10
            losses["vector level"] = weights.consistency * distance(verdict, judge(given.restyled))  # 12 and 14
        return losses


def total_variation(picture: Tensor) -> Tensor:
    return picture.diff(dim=2).square().mean() + picture.diff(dim=3).square().mean()


def palette(picture: Tensor) -> Tensor:
    """Each channel's mean, and how much its hue varies about that."""
    hue = picture - picture.mean(1, keepdim=True)
    return torch.cat([picture.mean((2, 3)), (hue - hue.mean((2, 3), keepdim=True)).abs().mean((2, 3))])


def outline_kept(translated: Tensor, source: Tensor) -> Tensor:
    """The correlation of the two pictures' detail, between 3 and 7 pixels across."""
    greys = torch.cat([translated, source]).mean(1, keepdim=True)
    fine, coarse = (nn.functional.avg_pool2d(greys, side, 1, side // 2, count_include_pad=False) for side in (3, 7))
    kept, given = (fine - coarse).flatten(1)
    return torch.cosine_similarity(kept, given, dim=0)


def gradient_penalty(discriminator: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    """WGAN-GP, for each pixel since each patch has a score, on the part that the two pictures' shapes share."""
    rows, columns = map(min, real.shape[2:], fake.shape[2:])
    between = torch.lerp(real[..., :rows, :columns], fake[..., :rows, :columns], torch.rand((), device=real.device))
    scores = discriminator(between.requires_grad_())
    (gradient,) = torch.autograd.grad(scores.float().sum(), between, create_graph=True)
    return (gradient.norm(dim=1) - 1).square().mean()
