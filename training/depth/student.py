"""Training the flight model, on whatever pictures and depths a job draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
import torch
from torch.nn import functional

from training.data.augment import random_colours
from training.delivery import ExportingSettings
from training.depth.layers import upsampled
from training.depth.losses import LogDepthWeights, log_depth_losses, log_error
from training.depth.mobile import MobileDepth
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive
from training.tensors import depth_pictures, mean_where, stacked
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.open_water import SURE
from uw_depth_ros.core.preview import contact_sheet

Draw = Callable[[np.random.Generator], tuple[RgbImage, np.ndarray]]
"""A picture and its depth, which may have a second plane for open water. NaN is unknown in both."""


@dataclass
class StudentSettings(ExportingSettings):
    learning_rate: float = 1.5e-3
    encoder_rate_share: float = 0.2
    """The pretrained encoder's share of the learning rate. At the full rate it forgets what unseen sites need."""
    weights: LogDepthWeights = field(default_factory=LogDepthWeights)
    coarse_weight: float = 0.3
    recoloured_share: float = 1.0
    """Of the pictures, those that get another camera's colours."""
    loop: LoopSettings = field(default_factory=LoopSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("learning_rate",))


@dataclass
class StudentTask:
    networks: MobileDepth
    settings: StudentSettings
    draw: Draw

    def phases(self) -> list[Phase]:
        decoder = [weight for name, weight in self.networks.named_parameters() if not name.startswith("encoder.")]
        # Its stem and its 5x5 depthwise kernels stay as pretrained. They are few, and slow to train on a CPU.
        learning = [weight for weight in self.networks.encoder.blocks.parameters() if weight.shape[1:] != (1, 5, 5)]
        encoder: dict[str, Any] = {"params": learning, "rate_share": self.settings.encoder_rate_share}
        optimizer = torch.optim.AdamW([{"params": decoder}, encoder], weight_decay=0.02, fused=True)
        rate = one_cycle(self.settings.learning_rate, self.settings.loop.steps)
        return [Phase("student", optimizer, rate, self._losses, max_gradient_norm=2)]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        drawn, recoloured = [self.draw(rng) for _ in range(size)], self.settings.recoloured_share * size
        samples = [
            {"image": random_colours(rgb, rng) if index < recoloured else rgb} | _targets(truth)
            for index, (rgb, truth) in enumerate(drawn)
        ]
        return stacked(samples)

    def picture(self, batch: Batch) -> RgbImage:
        images = batch["image"][:8]
        _, fine_m, sigma, water = self.networks(images)
        depths = [batch["log_depth"][:8].exp(), fine_m.masked_fill(water > SURE, torch.inf), 1 / sigma / 3]
        return contact_sheet([list(images.cpu().numpy()), *map(depth_pictures, depths)])

    def _losses(self, batch: Batch) -> Losses:
        raw, settings, true_m = self.networks.raw(batch["image"]), self.settings, batch["cell_depth"]
        cells = functional.avg_pool2d(raw.fine, 4)
        coarse = log_depth_losses(upsampled(raw.coarse, cells.shape[2:]), true_m, settings.weights)
        error, offset, known = log_error(cells.detach(), true_m)
        pixel_error = raw.fine - batch["log_depth"] - offset
        water = functional.binary_cross_entropy_with_logits(raw.water, batch["water"], batch["water_weight"])
        return log_depth_losses(cells, true_m, settings.weights) | {
            "coarse": settings.coarse_weight * (coarse["shape"] + coarse["metres"]),
            "pixels": (pixel_error.abs() * batch["pixel_weight"]).mean(),
            "doubt": 0.05 * mean_where((error - offset).abs() * (-raw.doubt).exp() + raw.doubt, known),  # Laplace
            "water": 0.5 * water,
        }


def _targets(truth: np.ndarray) -> dict[str, np.ndarray]:
    depth_m, water = cv2.split(truth) if truth.ndim == 3 else (truth, np.full_like(truth, np.nan))
    log_depth = np.log(depth_m)
    filled = np.fmin(log_depth, 5)
    # Ropes are few pixels, and an unweighted loss gains more by ignoring them.
    proud = cv2.morphologyEx(filled, cv2.MORPH_CLOSE, np.ones((13, 13), np.uint8)) - filled
    thin = ((proud > 0.2) & (proud < 3)).astype(np.float32)
    planes = {
        "cell_depth": np.exp(cv2.resize(log_depth, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)),
        "pixel_weight": np.isfinite(depth_m) * (0.5 + 4 * thin),
        "water_weight": np.isfinite(water) * (1 + 4 * thin),
        "log_depth": cv2.patchNaNs(log_depth, 0),
        "water": cv2.patchNaNs(water, 0),
    }
    return {name: plane[None] for name, plane in planes.items()}
