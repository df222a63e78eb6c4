"""G_u: a hazy in-air picture, its depth and a style in; an underwater picture out."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import spectral_norm

from training.depth.encoding import FAR_M, encode_depth
from training.export import Graph
from training.tensors import to_pictures, to_signed
from uw_depth_ros.errors import InputError

ARCHITECTURE = "translator"
STYLE_SIZE = 3
"""Blue, green and the latent code z. Air is neither blue nor green."""


@dataclass
class GeneratorShape:
    channels: int = 64
    blocks: int = 6
    haze_per_m: float = 0.25
    """Beta in the haze model."""
    width: int = 256
    height: int = 256
    """The size of the exported model."""

    def __post_init__(self) -> None:
        if min(self.width, self.height) < 8 or self.width % 4 or self.height % 4:
            raise InputError("generator.width and generator.height must be multiples of 4")


class StyledConv(nn.Module):
    """Convolution and instance norm. The norm erases whatever is constant over the picture, as the
    tiled style is, so the style also sets the norm's scale and shift.
    """

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        super().__init__()
        # With zero padding the generator finds the frame's edge, and paints the class there as a stripe.
        convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False, padding_mode="reflect")
        self.convolution = spectral_norm(convolution)
        self.affine = nn.Linear(STYLE_SIZE, 2 * outputs)
        nn.init.normal_(self.affine.weight, std=0.2)
        nn.init.zeros_(self.affine.bias)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        features = self.convolution(features)
        scale, shift = self.affine(style).float().chunk(2, dim=1)
        if features.is_cuda or not self.training:
            return functional.instance_norm(features) * (1 + scale[..., None, None]) + shift[..., None, None]
        # The same sums as a batch norm of each picture alone, which a CPU does several times faster.
        each = zip(features.split(1), 1 + scale, shift, strict=True)
        return torch.cat(
            [functional.batch_norm(one, None, None, gain, bias, training=True) for one, gain, bias in each]
        )


class Generator(nn.Module):
    def __init__(self, shape: GeneratorShape) -> None:
        super().__init__()
        self.shape, width = shape, shape.channels
        self.stem = spectral_norm(nn.Conv2d(4 + STYLE_SIZE, width, 7))
        self.down = nn.ModuleList([StyledConv(width, 2 * width, 4, 2), StyledConv(2 * width, 4 * width, 4, 2)])
        self.residual = nn.ModuleList(StyledConv(4 * width, 4 * width) for _ in range(2 * shape.blocks))
        self.up = nn.ModuleList([StyledConv(6 * width, 2 * width), StyledConv(3 * width, width)])
        self.out = nn.Conv2d(width, 3, 3, padding=1, padding_mode="reflect")

    def hazy(self, clear: Tensor, depth_m: Tensor) -> Tensor:
        """D-Hazy's I = J t + A (1 - t), with t = exp(-beta d) and a white A."""
        transmission = (depth_m.clamp(0, FAR_M) * -self.shape.haze_per_m).exp()
        return clear * transmission + (1 - transmission)

    def translate(self, picture: Tensor, depth_code: Tensor, style: Tensor) -> Tensor:
        tiled = style[..., None, None].expand(-1, -1, *picture.shape[2:])
        inputs = torch.cat([picture, depth_code, tiled], dim=1).contiguous(memory_format=torch.channels_last)
        features, skips = self.stem(functional.pad(inputs, [3] * 4, "reflect")).relu(), []
        for down in self.down:
            skips.append(features)
            features = down(features, style).relu()
        for first, second in zip(self.residual[::2], self.residual[1::2], strict=True):
            features = features + second(first(features, style).relu(), style)
        for up in self.up:
            # Resized and then convolved, since a transposed convolution leaves a checkerboard.
            larger = functional.interpolate(features, scale_factor=2, mode="bilinear")
            features = up(torch.cat([larger, skips.pop()], dim=1), style).relu()
        return self.out(features).float().tanh()

    def forward(self, image: Tensor, depth: Tensor, style: Tensor) -> tuple[Tensor]:
        """The exported model: a clear picture and metres in, so that no caller has to know about the haze."""
        return (to_pictures(self.translate(self.hazy(to_signed(image), depth), encode_depth(depth), style)),)

    def graph(self) -> Graph:
        for module in list(self.eval().modules()):
            if parametrize.is_parametrized(module):
                parametrize.remove_parametrizations(module, "weight")
        size = (self.shape.height, self.shape.width)
        inputs = {"image": (1, *size, 3), "depth": (1, 1, *size), "style": (1, STYLE_SIZE)}
        return Graph(self, "translator", inputs, ("translated",))
