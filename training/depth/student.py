"""Training the flight model, on whatever pictures and depths a job draws."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
import torch

from training.data.augment import random_colours
from training.depth.layers import upsampled
from training.depth.losses import LogDepthWeights, log_depth_losses
from training.depth.mobile import MobileDepth
from training.export_job import ExportingSettings
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive
from training.tensors import depth_pictures
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.preview import contact_sheet

Draw = Callable[[np.random.Generator], tuple[RgbImage, np.ndarray]]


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
        encoder = {"params": self.networks.encoder.parameters(), "rate_share": self.settings.encoder_rate_share}
        optimizer = torch.optim.AdamW([{"params": decoder}, encoder], weight_decay=0.02, fused=True)
        rate = one_cycle(self.settings.learning_rate, self.settings.loop.steps)
        return [Phase("student", optimizer, rate, self._losses, max_gradient_norm=2)]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        drawn, recoloured = [self.draw(rng) for _ in range(size)], self.settings.recoloured_share * size
        return {
            "image": np.stack(
                [random_colours(rgb, rng) if index < recoloured else rgb for index, (rgb, _) in enumerate(drawn)]
            ),
            "depth": np.stack([cv2.resize(depth_m, None, fx=0.25, fy=0.25) for _, depth_m in drawn])[:, None],
        }

    def picture(self, batch: Batch) -> RgbImage:
        images = batch["image"][:8]
        depths = [batch["depth"][:8], *self.networks(images)]
        return contact_sheet([list(images.cpu().numpy()), *map(depth_pictures, depths)])

    def _losses(self, batch: Batch) -> Losses:
        coarse, fine = self.networks.log_depths(batch["image"])
        weights = self.settings.weights
        coarse_losses = log_depth_losses(upsampled(coarse, fine.shape[2:]), batch["depth"], weights)
        coarse_loss = self.settings.coarse_weight * (coarse_losses["shape"] + coarse_losses["metres"])
        return log_depth_losses(fine, batch["depth"], weights) | {"coarse": coarse_loss}
