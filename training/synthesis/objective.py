"""The paper's equations 1 to 13. Pictures and depth codes lie in -1..1."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.loop import Batch, Losses
from training.synthesis.discriminators import WaterDiscriminator
from training.synthesis.generator import Generator
from training.tensors import distance, mean_where


@dataclass
class Weights:
    water_class: float = 1.0
    """alpha"""
    feature: float = 1.0
    """eta"""
    info: float = 0.1
    """gamma"""
    diversity: float = 0.1
    """theta"""
    reconstruction: float = 1.0
    """beta"""
    depth: float = 50.0
    """lambda"""


def least_squares(scores: Tensor, target: float) -> Tensor:
    """Equations 1 and 2."""
    return (scores.float() - target).square().mean()


def water_class(logits: Tensor, shares: Tensor) -> Tensor:
    """Equations 4 and 5. A photo with no label, whose shares are all zero, takes D_u's own."""
    own = functional.one_hot(logits.argmax(dim=1), 2).to(shares.dtype)
    return functional.cross_entropy(logits, torch.where(shares.any(dim=1, keepdim=True), shares, own))


def translator_losses(
    generator: Generator,
    discriminator: WaterDiscriminator,
    features: Callable[[Tensor], list[Tensor]],
    batch: Batch,
    weights: Weights,
) -> Losses:
    """Equation 11. Leaves the synthetic pictures in the batch, for the other three objectives."""
    hazy, depth, style = batch["hazy"], batch["depth_input"], batch["style"]
    colour, latent = style[:, :2], style[:, 2:]
    fake = generator.translate(hazy, depth, style)
    restored = generator.translate(fake, depth, torch.cat([torch.zeros_like(colour), latent], dim=1))
    verdict = discriminator(fake)
    batch["fake"] = fake.detach()
    losses = {
        "adversarial": least_squares(verdict.realness, 1),
        "class": weights.water_class * water_class(verdict.water, colour),
        "feature": weights.feature * torch.stack(list(map(distance, features(hazy), features(fake)))).sum(),
        "reconstruction": weights.reconstruction * distance(hazy, restored),
    }
    if weights.info:
        losses["info"] = weights.info * (verdict.latent - latent).norm(dim=1).mean()
    if weights.diversity:
        other = generator.translate(hazy, depth, torch.cat([colour, batch["other_latent"]], dim=1))
        losses["diversity"] = -weights.diversity * distance(fake, other)
    return losses


def water_discriminator_losses(discriminator: WaterDiscriminator, batch: Batch, weights: Weights) -> Losses:
    """Equation 10."""
    verdict = discriminator(torch.cat([batch["real"], batch["fake"]]))
    real, fake = verdict.realness.chunk(2)
    return {
        "adversarial": least_squares(real, 1) + least_squares(fake, 0),
        "class": weights.water_class * water_class(verdict.water.chunk(2)[0], batch["real_water"]),
    }


def depth_losses(
    generators: Callable[[Tensor], tuple[Tensor, Tensor]], discriminator: nn.Module, batch: Batch, weights: Weights
) -> Losses:
    """Equations 13 and 9. Leaves the fine depth in the batch, for equation 12."""
    coarse, fine = generators(batch["fake"])
    known, true = batch["known"], batch["depth_input"]
    batch["fine"] = fine.detach()
    return {
        "adversarial": least_squares(discriminator(fine), 1),
        "coarse": weights.depth * mean_where((coarse - true).abs(), known),
        "fine": weights.depth * mean_where((fine - true).abs().log1p(), known),
    }


def depth_discriminator_losses(discriminator: nn.Module, batch: Batch) -> Losses:
    """Equation 12. Gaps in the true depth take the generator's answer, so that they give nothing away."""
    true = torch.where(batch["known"], batch["depth_input"], batch["fine"])
    real, fake = discriminator(torch.cat([true, batch["fine"]])).chunk(2)
    return {"adversarial": least_squares(real, 1) + least_squares(fake, 0)}
