"""The teacher: a DINOv2 with a small head that predicts log depth. Too slow to fly, so it labels photos."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from training.depth.layers import SceneContext, conv_block, upsampled
from training.pretrained import fetching
from training.tensors import imagenet_normalised, to_unit
from training.weight_files import load_weights
from uw_depth_ros.errors import InputError

ARCHITECTURE = "teacher head"
PATCH = 14


@dataclass
class TeacherShape:
    backbone: str = "facebook/dinov2-base"
    layers: list[int] = field(default_factory=lambda: [6, 9, 11, 12])
    width: int = 322
    height: int = 252
    channels: int = 128
    tuned_blocks: int = 0
    """How many of the backbone's last blocks learn too. That needs a GPU."""

    def __post_init__(self) -> None:
        if min(self.width, self.height) < PATCH or self.width % PATCH or self.height % PATCH:
            raise InputError(f"the teacher's width and height must be multiples of {PATCH}")
        if not 0 <= self.tuned_blocks <= max(self.layers, default=0):
            raise InputError("network.tuned_blocks lies between 0 and the last of network.layers")

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height


class Backbone(nn.Module):
    """Pictures to the chosen layers' patch features, [N, layers x channels, H/14, W/14]."""

    def __init__(self, shape: TeacherShape) -> None:
        from transformers import Dinov2Backbone  # seconds to import, and most jobs do without it

        super().__init__()
        with fetching(shape.backbone):
            self.vit = Dinov2Backbone.from_pretrained(shape.backbone, out_indices=shape.layers, use_safetensors=True)
        self.channels = sum(self.vit.channels)
        self.eval().requires_grad_(False)

    def forward(self, images: Tensor) -> Tensor:
        return torch.cat(self.vit(imagenet_normalised(to_unit(images))).feature_maps, dim=1)


class Head(nn.Module):
    """Patch features to log depth at four times their resolution, with the picture as a guide to its edges."""

    def __init__(self, features: int, channels: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout2d(0.1), conv_block(features, channels, 1), SceneContext(channels))
        self.mix = nn.Sequential(conv_block(channels, channels), conv_block(channels, channels))
        self.refine = conv_block(channels, channels // 2)
        self.guide = nn.Sequential(nn.PixelUnshuffle(2), conv_block(12, channels // 2))
        self.merge = conv_block(channels // 2, channels // 2)
        self.out = nn.Conv2d(channels // 2, 4, 3, padding=1, padding_mode="replicate")

    def forward(self, features: Tensor, images: Tensor) -> Tensor:
        rows, columns = features.shape[2:]
        features = self.project(features)
        features = self.refine(upsampled(features + self.mix(features), (2 * rows, 2 * columns)))
        guide = self.guide(nn.functional.adaptive_avg_pool2d(to_unit(images), (4 * rows, 4 * columns)))
        return nn.functional.pixel_shuffle(self.out(features + self.merge(features + guide)), 2)


class Teacher(nn.Module):
    def __init__(self, shape: TeacherShape) -> None:
        super().__init__()
        self.shape, self.backbone = shape, Backbone(shape)
        self.head = Head(self.backbone.channels, shape.channels)

    @classmethod
    def load(cls, weights: Path) -> "Teacher":
        tensors, description = load_weights(weights, ARCHITECTURE)
        teacher = cls(TeacherShape(**description.shape))
        teacher.learned().load_state_dict(tensors)
        return teacher.eval().requires_grad_(False)

    def learned(self) -> nn.ModuleDict:
        """What a weights file holds. The rest comes from the hub."""
        blocks = self.backbone.vit.encoder.layer
        return nn.ModuleDict({"head": self.head, "blocks": blocks[len(blocks) - self.shape.tuned_blocks :]})

    def forward(self, images: Tensor, mirror: bool = True) -> Tensor:
        """Metres. With `mirror`, the geometric mean of the answers for a picture and for its mirror image."""
        answers = [self.log_depth(images)]
        if mirror:
            answers.append(self.log_depth(images.flip(2)).flip(3))
        return torch.stack(answers).mean(0).exp()

    def log_depth(self, images: Tensor) -> Tensor:
        return self.head(self.backbone(images), images).float()
