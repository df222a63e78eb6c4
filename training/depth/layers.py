"""Pieces that the teacher's head and the mobile generators share."""

from types import MethodType

import torch
from torch import Tensor, nn
from torch.nn import functional


def conv_block(inputs: int, outputs: int, kernel: int = 3, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def keep_depthwise_in_fp32(network: nn.Module) -> None:
    """On a CPU, whose bf16 kernels for their backward pass are ten times as slow."""

    def forward(convolution: nn.Conv2d, features: Tensor) -> Tensor:
        if features.is_cuda or features.dtype == torch.float32:
            return nn.Conv2d.forward(convolution, features)
        with torch.autocast("cpu", enabled=False):
            return nn.Conv2d.forward(convolution, features.float()).to(features.dtype)

    for module in network.modules():
        if isinstance(module, nn.Conv2d) and module.groups > 1:
            module.forward = MethodType(forward, module)  # type: ignore[method-assign]


def upsampled(features: Tensor, size: tuple[int, ...]) -> Tensor:
    return functional.interpolate(features, size=[int(length) for length in size], mode="bilinear")


class SceneContext(nn.Module):
    """Tells each pixel where it is in the frame, and what the whole frame looks like."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.place = nn.Conv2d(2, channels, 1)
        self.whole = nn.Sequential(nn.Conv2d(channels, channels, 1), nn.ReLU(), nn.Conv2d(channels, channels, 1))

    def forward(self, features: Tensor) -> Tensor:
        axes = [torch.linspace(-1, 1, int(length), device=features.device) for length in features.shape[2:]]
        placed = features + self.place(torch.stack(torch.meshgrid(axes, indexing="ij"))[None])
        return placed + self.whole(placed.relu().mean((2, 3), keepdim=True))
