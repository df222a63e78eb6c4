"""The paper's depth generators, G_d1 and G_d2: two fully convolutional DenseNets."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from training.depth.encoding import decode_depth
from training.depth.layers import conv_block
from training.export import Graph
from training.tensors import to_signed
from uw_depth_ros.errors import InputError

ARCHITECTURE = "densenet pair"


@dataclass
class DenseShape:
    stem: int = 32
    scales: int = 5
    layers: int = 5
    growth: int = 8
    coarse_to_fine: bool = True
    """False keeps G_d1 alone: the second ablation of the paper's table 2."""
    width: int = 256
    height: int = 256

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 1 or self.width % 2**self.scales or self.height % 2**self.scales:
            raise InputError(f"depth.width and depth.height must be multiples of {2**self.scales}")


class DenseBlock(nn.Module):
    """Each layer reads the block's input and all earlier layers. Returns the new features alone.

    A convolution of a concatenation is a sum of convolutions. So the wide input is convolved once,
    for all layers together, and is never copied: several times faster than layer by layer.
    """

    def __init__(self, inputs: int, layers: int, growth: int) -> None:
        super().__init__()
        self.from_input = nn.Conv2d(inputs, layers * growth, 3, padding=1, bias=False)
        self.from_earlier = nn.ModuleList(
            nn.Conv2d(index * growth, growth, 3, padding=1, bias=False) for index in range(1, layers)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(growth) for _ in range(layers))
        self._growth = growth

    def forward(self, features: Tensor) -> Tensor:
        first, *shares = self.from_input(features).split(self._growth, dim=1)
        new = self.norms[0](first.contiguous(memory_format=torch.channels_last)).relu()
        for share, convolution, norm in zip(shares, self.from_earlier, self.norms[1:], strict=True):
            new = torch.cat([new, norm(convolution(new) + share).relu()], dim=1)
        return new


class DenseNet(nn.Module):
    def __init__(self, inputs: int, shape: DenseShape) -> None:
        super().__init__()
        added = shape.layers * shape.growth
        widths = [shape.stem + scale * added for scale in range(shape.scales + 1)]
        self.stem = conv_block(inputs, shape.stem)
        self.encode = nn.ModuleList(DenseBlock(width, shape.layers, shape.growth) for width in widths[:-1])
        self.down = nn.ModuleList(nn.Sequential(nn.MaxPool2d(2), conv_block(width, width, 1)) for width in widths[1:])
        self.middle = DenseBlock(widths[-1], shape.layers, shape.growth)
        self.up = nn.ModuleList(
            nn.Sequential(conv_block(added, added), nn.Upsample(scale_factor=2)) for _ in widths[1:]
        )
        self.decode = nn.ModuleList(DenseBlock(width + added, shape.layers, shape.growth) for width in widths[:0:-1])
        self.out = nn.Conv2d(added, 1, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        features, skips = self.stem(inputs), []
        for block, down in zip(self.encode, self.down, strict=True):
            skips.append(torch.cat([features, block(features)], dim=1))
            features = down(skips[-1])
        features = self.middle(features)
        for up, block in zip(self.up, self.decode, strict=True):
            features = block(torch.cat([up(features), skips.pop()], dim=1))
        return self.out(features).float().tanh()


class DenseNetPair(nn.Module):
    def __init__(self, shape: DenseShape) -> None:
        super().__init__()
        self.shape = shape
        self.coarse_generator = DenseNet(3, shape)
        self.fine_generator = DenseNet(4, shape) if shape.coarse_to_fine else None

    def codes(self, underwater: Tensor) -> tuple[Tensor, Tensor]:
        """d1 and d2, encoded."""
        coarse = self.coarse_generator(underwater)
        if self.fine_generator is None:
            return coarse, coarse
        return coarse, self.fine_generator(torch.cat([coarse, underwater], dim=1))

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return tuple(decode_depth(code) for code in self.codes(to_signed(image)))

    def graph(self) -> Graph:
        return Graph(self, "depth", {"image": (1, self.shape.height, self.shape.width, 3)}, ("coarse", "fine"))
