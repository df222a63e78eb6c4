"""The flight model: coarse and fine generators that share a MobileNet encoder."""

import math
from dataclasses import dataclass
from typing import Any

import timm
from torch import Tensor, nn

from training.depth.layers import SceneContext, conv_block, upsampled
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


class MobileDepth(nn.Module):
    def __init__(self, shape: MobileShape, pretrained: bool = False) -> None:
        super().__init__()
        self.shape, channels = shape, shape.channels
        with fetching(shape.encoder):
            self.encoder: Any = timm.create_model(
                shape.encoder, pretrained, features_only=True, out_indices=(1, 2, 3, 4)
            )
        self.lateral = nn.ModuleList(conv_block(inputs, channels, 1) for inputs in self.encoder.feature_info.channels())
        self.context = nn.Sequential(SceneContext(channels), conv_block(channels, channels))
        self.merge16, self.merge8 = conv_block(channels, channels), conv_block(channels, channels)
        self.merge4 = nn.Sequential(conv_block(channels, channels, groups=channels), conv_block(channels, channels, 1))
        self.coarse = nn.Conv2d(channels, 1, 1)
        self.detail = nn.Conv2d(channels, 1, 1)

    def log_depths(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Coarse at a sixteenth of the input's size, and fine at a quarter."""
        features = self.encoder(imagenet_normalised(to_unit(images)))
        at4, at8, at16, at32 = (lateral(each) for lateral, each in zip(self.lateral, features, strict=True))
        at16 = self.merge16(at16 + upsampled(self.context(at32), at16.shape[2:]))
        at8 = self.merge8(at8 + upsampled(at16, at8.shape[2:]))
        at4 = self.merge4(at4 + upsampled(at8, at4.shape[2:]))
        coarse = self.coarse(at16).float()
        return coarse, upsampled(coarse, at4.shape[2:]) + self.detail(at4).float()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """Coarse and fine metres, at the input's size."""
        limited = (each.clamp(math.log(_NEAREST_M), math.log(_FARTHEST_M)) for each in self.log_depths(image))
        return tuple(upsampled(each, (self.shape.height, self.shape.width)).exp() for each in limited)

    def graph(self) -> Graph:
        return Graph(self, "depth", {"image": (1, self.shape.height, self.shape.width, 3)}, ("coarse", "fine"))
