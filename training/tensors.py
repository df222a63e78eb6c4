"""Pictures between their stored form (uint8, channels last) and the networks' (float, channels first)."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.preview import colour_depth

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def to_unit(images: Tensor) -> Tensor:
    """[N,H,W,3] uint8 to [N,3,H,W] in 0..1. The cast comes first, since TensorRT can do nothing else to uint8."""
    return images.float().permute(0, 3, 1, 2) * (1 / 255)


def imagenet_normalised(unit: Tensor, mean: Sequence[float] = _MEAN, std: Sequence[float] = _STD) -> Tensor:
    offset, spread = (torch.tensor(values, device=unit.device)[:, None, None] for values in (mean, std))
    return (unit - offset) / spread


def depth_pictures(depth_m: Tensor) -> list[RgbImage]:
    return [colour_depth(np.ascontiguousarray(each[0])) for each in depth_m.float().cpu().numpy()]


def to_signed(images: Tensor) -> Tensor:
    """[N,H,W,3] uint8 to [N,3,H,W] in -1..1, the range of a generator's tanh."""
    return to_unit(images) * 2 - 1


def to_pictures(signed: Tensor) -> Tensor:
    """The inverse of `to_signed`. The half is added because the cast truncates."""
    return (signed.float() * 127.5 + 128).clamp(0, 255).permute(0, 2, 3, 1).to(torch.uint8)


def distance(first: Tensor, second: Tensor) -> Tensor:
    """The mean L1 distance."""
    return (first - second).abs().mean(dtype=torch.float32)


def mean_where(values: Tensor, mask: Tensor) -> Tensor:
    return (values * mask).sum() / mask.sum().clamp(min=1)


def stacked(samples: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}
