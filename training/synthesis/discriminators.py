"""D_u, which judges underwater pictures, and D_d, which judges depth maps. Both are PatchGANs."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm


class Verdict(NamedTuple):
    realness: Tensor
    """One score for each patch."""
    water: Tensor
    """Logits of blue and green."""
    latent: Tensor
    """Q's estimate of z."""


def _trunk(inputs: int, channels: int) -> nn.Sequential:
    widths = [inputs, channels, 2 * channels, 4 * channels, 8 * channels]
    layers: list[nn.Module] = []
    for index, stride in enumerate((2, 2, 2, 1)):
        layers += [spectral_norm(nn.Conv2d(widths[index], widths[index + 1], 4, stride, 1)), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers)


def _patch_head(channels: int) -> nn.Module:
    return spectral_norm(nn.Conv2d(8 * channels, 1, 4, padding=1))


class WaterDiscriminator(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.trunk = _trunk(3, channels)
        self.realness = _patch_head(channels)
        self.water = nn.Linear(8 * channels, 2)
        self.latent = nn.Sequential(
            nn.LayerNorm(8 * channels), nn.Linear(8 * channels, 64), nn.ReLU(), nn.Linear(64, 1)
        )

    def forward(self, pictures: Tensor) -> Verdict:
        features = self.trunk(pictures)
        pooled = features.mean((2, 3))
        return Verdict(self.realness(features).float(), self.water(pooled).float(), self.latent(pooled).float())


def depth_discriminator(channels: int) -> nn.Module:
    return nn.Sequential(_trunk(1, channels), _patch_head(channels))
