"""Train the AdaIN decoder, on crops of any pictures."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn.functional import mse_loss

from training.cache import cached
from training.data.augment import random_colours, random_view
from training.data.folders import describe, list_photos
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive, train
from training.run import JobSettings, Run
from training.tensors import distance, to_pictures, to_signed
from training.two_image.adain import ARCHITECTURE, AdainShape, StyleTransfer, adain, statistics
from training.weight_files import Description, save_weights
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.preview import contact_sheet
from uw_depth_ros.errors import InputError

_STORED = (192, 192)


@dataclass
class DecoderSettings:
    network: AdainShape = field(default_factory=AdainShape)
    crop_px: int = 128
    style_weight: float = 10.0
    pixel_weight: float = 10.0
    """Of decoding an unchanged code, which is what equation 11 asks for as alpha nears 1."""
    learning_rate: float = 2e-4
    loop: LoopSettings = field(default_factory=lambda: LoopSettings(steps=4000, batch_size=8))

    def __post_init__(self) -> None:
        require_positive(self, "decoder.", ("crop_px", "learning_rate"))
        if self.crop_px % 32:
            raise InputError("decoder.crop_px must be a multiple of 32")


@dataclass
class Settings(JobSettings):
    photos: list[str] = field(default_factory=list)
    decoder: DecoderSettings = field(default_factory=DecoderSettings)


class DecoderTask:
    def __init__(self, settings: DecoderSettings, paths: Sequence[Path], run: Run) -> None:
        self._settings = settings
        self._transfer = StyleTransfer(settings.network).to(run.fabric.device)
        self.networks = self._transfer.decoder
        rows = ((cv2.resize(read_rgb(path), _STORED, interpolation=cv2.INTER_AREA),) for path in paths)
        (self._pictures,) = cached(run, ("pictures",), len(paths), lambda: rows)

    def phases(self) -> list[Phase]:
        rate = one_cycle(self._settings.learning_rate, self._settings.loop.steps)
        return [Phase("decoder", torch.optim.Adam(self.networks.parameters(), fused=True), rate, self._losses, 1.0)]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        crop = (self._settings.crop_px, self._settings.crop_px)
        pictures = self._pictures[rng.integers(len(self._pictures), size=size)]
        views = (random_view(picture, picture[..., 0], crop, rng, smallest=0.35)[0] for picture in pictures)
        return {"pictures": np.stack([random_colours(view, rng) for view in views])}

    def picture(self, batch: Batch) -> RgbImage:
        content = to_signed(batch["pictures"])
        style = content.roll(1, 0)
        rows = (content, style, self._transfer(content, style), self._transfer(content, style, alpha=1))
        return contact_sheet([list(to_pictures(row).cpu().numpy()) for row in rows])

    def _losses(self, batch: Batch) -> Losses:
        """Each picture takes the style of its neighbour in the batch."""
        content = to_signed(batch["pictures"])
        features = self._transfer.encoder(content)
        styles = [layer.roll(1, 0) for layer in features]
        code = adain(features[-1], styles[-1])
        found = self._transfer.encoder(self.networks(code))
        pairs = [
            pair for layers in zip(found, styles, strict=True) for pair in zip(*map(statistics, layers), strict=True)
        ]
        return {
            "content": mse_loss(found[-1].float(), code),
            "style": self._settings.style_weight * torch.stack([mse_loss(*pair) for pair in pairs]).sum(),
            "pixels": self._settings.pixel_weight * distance(self.networks(features[-1]), content),
        }


def train_decoder(settings: DecoderSettings, paths: Sequence[Path], run: Run) -> Path:
    task, weights = DecoderTask(settings, paths, run), run.out / "adain.safetensors"
    train(task, settings.loop, run, stage="decoder")
    if run.is_main:
        description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, describe(paths))
        save_weights(weights, task.networks, description)
    run.fabric.barrier()
    return weights


def main(settings: Settings, run: Run) -> None:
    print(f"wrote {train_decoder(settings.decoder, list_photos(settings.photos), run)}")
