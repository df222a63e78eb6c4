"""The generators of one direction, from the coarsest scale to the finest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.export import Graph
from training.tensors import to_pictures, to_signed
from training.two_image.networks import Generator
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.errors import InputError

ARCHITECTURE = "two-image pyramid"
_SHORTEST_PX = 16


@dataclass
class PyramidShape:
    channels: list[int] = field(default_factory=lambda: [32, 32, 32, 32, 64, 64])
    """One for each scale, the coarsest first."""
    coarsest_px: int = 100
    finest_px: int = 250
    """Both are the picture's longer side."""
    attention: bool = True
    """CBAM, in the generators and the discriminators."""

    def __post_init__(self) -> None:
        if not self.channels or min(self.channels) < 1:
            raise InputError("pyramid.channels needs a positive number for each scale")
        if not _SHORTEST_PX <= self.coarsest_px <= self.finest_px <= 2048:
            raise InputError(
                f"pyramid.coarsest_px and pyramid.finest_px must rise, from {_SHORTEST_PX} to 2048 at most"
            )

    def sizes(self, size: Size) -> list[Size]:
        """A picture's size at each scale. Its aspect ratio is kept, except that a thin strip is widened."""
        shares = np.maximum(np.divide(size, max(size)), _SHORTEST_PX / self.coarsest_px)
        longer = np.geomspace(self.finest_px, self.coarsest_px, len(self.channels))[::-1]
        return [(round(length * shares[0]), round(length * shares[1])) for length in longer]


def resized(picture: Tensor, size: Size) -> Tensor:
    return functional.interpolate(picture, size=size[::-1], mode="bilinear")


def shrunk(finest: Tensor, sizes: Sequence[Size]) -> list[Tensor]:
    """Each scale is made from the next finer one. Such small steps need no filter, which TensorRT 8.6 lacks."""
    pictures = [finest]
    for size in sizes[-2::-1]:
        pictures.insert(0, resized(pictures[0], size))
    return pictures


def enlarged(results: Sequence[Tensor], picture: Tensor) -> Tensor:
    """The last result at the picture's size. Below the coarsest scale lies a picture of zeros."""
    if not results:
        return torch.zeros_like(picture)
    return resized(results[-1], (int(picture.shape[3]), int(picture.shape[2])))


def climb(generators: Sequence[nn.Module], pictures: Sequence[Tensor]) -> list[Tensor]:
    """The result at each scale that has both a generator and a picture."""
    results: list[Tensor] = []
    for generator, picture in zip(generators, pictures, strict=False):
        results.append(generator(picture, enlarged(results, picture)))
    return results


class Pyramid(nn.Module):
    def __init__(self, shape: PyramidShape, size: Size) -> None:
        """`size` is that of the picture that it learns from."""
        super().__init__()
        self.sizes = shape.sizes(size)
        self.generators = nn.ModuleList(Generator(channels, shape.attention) for channels in shape.channels)

    def forward(self, image: Tensor) -> tuple[Tensor]:
        return (to_pictures(climb(list(self.generators), shrunk(to_signed(image), self.sizes))[-1]),)

    def graph(self) -> Graph:
        width, height = self.sizes[-1]
        return Graph(self, "translator", {"image": (1, height, width, 3)}, ("translated",))
