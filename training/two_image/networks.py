"""One scale's generators and discriminators. Pictures lie in -1..1, and pass one at a time."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Cbam(nn.Module):
    """The convolutional block attention module: weigh the channels, then the places."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(4, channels // 8)
        self.channels = nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))
        self.places = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        # In the memory's order, channels last; and `max` keeps the index that `amax` would search for again.
        pixels = features.permute(0, 2, 3, 1)
        pooled = torch.cat([pixels.mean((1, 2)), pixels.flatten(1, 2).max(1).values])
        pixels = pixels * torch.sigmoid(self.channels(pooled).sum(0))
        pooled = torch.stack([pixels.mean(3), pixels.max(3).values], dim=3).permute(0, 3, 1, 2)
        return pixels.permute(0, 3, 1, 2) * torch.sigmoid(self.places(pooled))


class PictureNorm(nn.InstanceNorm2d):
    """Batch norm on a batch of one picture, which keeps to that picture's own statistics after training too."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, affine=True)

    def forward(self, features: Tensor) -> Tensor:
        if self.training:  # the same numbers, from a kernel that works on channels-last memory
            return functional.batch_norm(features, None, None, self.weight, self.bias, training=True)
        return super().forward(features)


def five_layers(inputs: int, channels: int, outputs: int, attention: bool) -> nn.Sequential:
    """The shape of every network here. With one output it is a discriminator, which scores 11x11 patches."""

    def block(width: int) -> nn.Sequential:
        convolution = nn.Conv2d(width, channels, 3, padding=1, bias=False)
        return nn.Sequential(convolution, PictureNorm(channels), nn.LeakyReLU(0.2, inplace=True))

    return nn.Sequential(
        block(inputs),
        Cbam(channels) if attention else nn.Identity(),
        *(block(channels) for _ in range(3)),
        nn.Conv2d(channels, outputs, 3, padding=1),
    )


class Generator(nn.Module):
    def __init__(self, channels: int, attention: bool) -> None:
        super().__init__()
        self.draft = five_layers(3, channels, 3, attention)
        self.mask = five_layers(9, channels, 3, attention)

    def forward(self, picture: Tensor, coarser: Tensor) -> Tensor:
        """Equations 1 to 3, and 4 to 6. `coarser` is the result of the scale below, enlarged."""
        draft = torch.tanh(self.draft(picture).float())
        mask = torch.sigmoid(self.mask(torch.cat([draft, picture, coarser], dim=1)).float())
        return mask * coarser + (1 - mask) * draft
