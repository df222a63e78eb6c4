"""Style transfer by adaptive instance normalisation: the encoder and decoder of equations 11 and 13."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from training.features import Features, FeatureSettings
from training.weight_files import load_weights
from uw_depth_ros.errors import InputError

ARCHITECTURE = "AdaIN decoder"


@dataclass
class AdainShape:
    """By default, VGG19 up to relu4_1 and its mirror image."""

    encoder: FeatureSettings = field(
        default_factory=lambda: FeatureSettings(layers=[f"features.{index}" for index in (1, 6, 11, 20)])
    )
    """The last layer is the code, and all of them measure style."""
    widths: list[int] = field(default_factory=lambda: [256, 128, 64])
    """One for each time that the encoder halves the picture."""
    repeats: list[int] = field(default_factory=lambda: [3, 1, 1])
    """The convolutions after each doubling."""


def statistics(features: Tensor) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(features.float(), dim=(2, 3), keepdim=True, correction=0)
    return mean, (variance + 1e-5).sqrt()


def adain(content: Tensor, style: Tensor) -> Tensor:
    (content_mean, content_spread), (style_mean, style_spread) = statistics(content), statistics(style)
    return (content - content_mean) / content_spread * style_spread + style_mean


class StyleTransfer(nn.Module):
    def __init__(self, shape: AdainShape) -> None:
        super().__init__()
        self.encoder = Features(shape.encoder)
        _, channels, rows, _ = self.encoder(torch.zeros(1, 3, 64, 64))[-1].shape
        if not len(shape.widths) == len(shape.repeats) or rows << len(shape.widths) != 64:
            raise InputError(f"this encoder shrinks {64 // rows}-fold: give widths and repeats for each halving")
        layers: list[nn.Module] = []
        for width, repeats in zip(shape.widths, shape.repeats, strict=True):
            layers += [_convolution(channels, width), nn.ReLU(), nn.Upsample(scale_factor=2)]
            layers += [layer for _ in range(repeats) for layer in (_convolution(width, width), nn.ReLU())]
            channels = width
        self.decoder = nn.Sequential(*layers, _convolution(channels, 3))

    @classmethod
    def load(cls, path: Path) -> "StyleTransfer":
        tensors, description = load_weights(path, ARCHITECTURE)
        shape = description.shape
        transfer = cls(AdainShape(FeatureSettings(**shape["encoder"]), shape["widths"], shape["repeats"]))
        transfer.decoder.load_state_dict(tensors)
        return transfer

    def forward(self, content: Tensor, style: Tensor, alpha: float = 0.0) -> Tensor:
        """Alpha is the share of the content's own style that stays."""
        code = self.encoder(content)[-1]
        decoded = self.decoder(alpha * code + (1 - alpha) * adain(code, self.encoder(style)[-1]))
        # An encoder rounds an odd size up or down.
        return nn.functional.interpolate(decoded, content.shape[2:], mode="bilinear").clamp(-1, 1)


def _convolution(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
