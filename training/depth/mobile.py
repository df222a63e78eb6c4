"""The flight model: coarse and fine generators that share a MobileNet encoder."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import timm
import torch
from torch import Tensor, nn

from training.depth.layers import SceneContext, conv_block, keep_depthwise_in_fp32, upsampled
from training.export import Graph
from training.pretrained import fetching
from training.tensors import imagenet_normalised, to_unit
from uw_depth_ros.errors import InputError

ARCHITECTURE = "mobile"
_NEAREST_M, _FARTHEST_M = 0.1, 60.0


@dataclass
class MobileShape:
    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    """Any timm network with features at strides 4 to 32."""
    channels: int = 48
    width: int = 256
    height: int = 192

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 32 or self.width % 32 or self.height % 32:
            raise InputError("the network's width and height must be multiples of 32")


class RawOutputs(NamedTuple):
    coarse: Tensor
    """Log depth at a sixteenth of the input's size, from the first third of the decoder."""
    fine: Tensor
    """Log depth at the input's size."""
    doubt: Tensor
    """The log of the fine depth's expected error, at a quarter of the size."""
    water: Tensor
    """The logit of open water, at the input's size, so that it can leave out a rope."""


class MobileDepth(nn.Module):
    def __init__(self, shape: MobileShape, pretrained: bool = False) -> None:
        super().__init__()
        self.shape, channels = shape, shape.channels
        with fetching(shape.encoder):
            self.encoder: Any = timm.create_model(
                shape.encoder, pretrained, features_only=True, out_indices=(1, 2, 3, 4)
            )
        keep_depthwise_in_fp32(self.encoder)
        self.lateral = nn.ModuleList(conv_block(inputs, channels, 1) for inputs in self.encoder.feature_info.channels())
        self.context = nn.Sequential(SceneContext(channels), conv_block(channels, channels))
        self.merge16, self.merge8 = conv_block(channels, channels), conv_block(channels, channels)
        # The encoder has blurred what lies within each 4x4 cell, so the last stage sees those pixels too.
        self.pixels = nn.Conv2d(3, channels, 4, stride=4)
        self.merge4 = nn.Sequential(conv_block(channels, channels, groups=channels), conv_block(channels, channels, 1))
        self.sharpen = nn.Sequential(conv_block(channels, channels, groups=channels), conv_block(channels, channels, 1))
        self.coarse = nn.Conv2d(channels, 1, 1)
        self.cells = nn.Conv2d(channels, 3, 1)
        self.within_cells = nn.Conv2d(channels, 2 * 16, 1, bias=False)
        nn.init.zeros_(self.within_cells.weight)
        self.doubt_factor: Tensor
        self.register_buffer("doubt_factor", torch.ones(1))

    def raw(self, images: Tensor) -> RawOutputs:
        normalised = imagenet_normalised(to_unit(images))
        at4, at8, at16, at32 = (
            lateral(each) for lateral, each in zip(self.lateral, self.encoder(normalised), strict=True)
        )
        at16 = self.merge16(at16 + upsampled(self.context(at32), at16.shape[2:]))
        at8 = self.merge8(at8 + upsampled(at16, at8.shape[2:]))
        at4 = self.merge4(at4 + self.pixels(normalised) + upsampled(at8, at4.shape[2:]))
        at4 = at4 + self.sharpen(at4)
        coarse, (detail, doubt, water) = self.coarse(at16).float(), self.cells(at4).float().split(1, dim=1)
        smooth = upsampled(torch.cat([upsampled(coarse, at4.shape[2:]) + detail, water], 1), normalised.shape[2:])
        fine, water = (smooth + nn.functional.pixel_shuffle(self.within_cells(at4), 4)).split(1, dim=1)
        return RawOutputs(coarse, fine, doubt - 2, water)

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """All at the input's size."""
        raw, size = self.raw(image), (self.shape.height, self.shape.width)
        coarse_m, fine_m = (
            each.clamp(math.log(_NEAREST_M), math.log(_FARTHEST_M)).exp() for each in (raw.coarse, raw.fine)
        )
        sigma = raw.doubt.clamp(-4, 0).exp() * self.doubt_factor
        return upsampled(coarse_m, size), fine_m, upsampled(sigma, size), raw.water.sigmoid()

    def graph(self) -> Graph:
        outputs = ("coarse", "fine", "uncertainty", "open_water")
        return Graph(self, "depth", {"image": (1, self.shape.height, self.shape.width, 3)}, outputs)
