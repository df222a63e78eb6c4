"""Train the flight model, on photos that the teacher labels and on scenes with true depth."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
import torch
from omegaconf import MISSING

from training.cache import cached
from training.data.augment import random_colours, random_view
from training.data.folders import describe, list_photos
from training.depth.layers import upsampled
from training.depth.losses import LogDepthWeights, log_depth_losses
from training.depth.mobile import ARCHITECTURE, MobileDepth, MobileShape
from training.depth.teacher import ARCHITECTURE as TEACHER
from training.depth.teacher import Teacher
from training.export_job import ExportingSettings, deliver
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive, train
from training.run import Run
from training.scenes import Scenes, SceneSettings, stored_size
from training.tensors import depth_pictures
from training.weight_files import Description, load_weights
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.preview import contact_sheet

_CHUNK = 4


@dataclass
class Settings(ExportingSettings):
    network: MobileShape = field(default_factory=MobileShape)
    pretrained: bool = True
    teacher: str = MISSING
    photos: list[str] = MISSING
    """Folders of real underwater photos, without depth."""
    photo_share: float = 0.7
    scenes: SceneSettings = field(default_factory=SceneSettings)
    learning_rate: float = 1.5e-3
    encoder_rate_share: float = 0.2
    """The pretrained encoder's share of the learning rate. At the full rate it forgets what unseen sites need."""
    weights: LogDepthWeights = field(default_factory=LogDepthWeights)
    coarse_weight: float = 0.3
    loop: LoopSettings = field(default_factory=LoopSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("learning_rate",))


class DistilTask:
    def __init__(self, settings: Settings, run: Run) -> None:
        self._settings = settings
        self._size = settings.network.width, settings.network.height
        self.networks = MobileDepth(settings.network, settings.pretrained)
        photos, teacher = list_photos(settings.photos), Path(settings.teacher).expanduser()
        settings.scenes.pairs()  # a wrong folder is named before any slow work
        taught_on = load_weights(teacher, TEACHER)[1].training_data
        self._photos, self._labels_m = cached(
            run, ("photos", "labels"), len(photos), lambda: _labelled(photos, teacher, stored_size(self._size), run)
        )
        # Many photos are flat close-ups. Those with some depth to them teach more, so they are drawn more.
        relief = np.log(self._labels_m).std(axis=(1, 2), dtype=float).clip(0.1, 0.5)
        self._chances = relief / relief.sum()
        self._scenes = Scenes(settings.scenes, self._size, run, list(self._photos))
        self.training_data = (
            f"model-labelled photos: {describe(photos)}; true depth: {self._scenes.description}; teacher: {taught_on}"
        )

    def phases(self) -> list[Phase]:
        decoder = [weight for name, weight in self.networks.named_parameters() if not name.startswith("encoder.")]
        encoder = {"params": self.networks.encoder.parameters(), "rate_share": self._settings.encoder_rate_share}
        optimizer = torch.optim.AdamW([{"params": decoder}, encoder], weight_decay=0.02, fused=True)
        rate = one_cycle(self._settings.learning_rate, self._settings.loop.steps)
        return [Phase("student", optimizer, rate, self._losses, max_gradient_norm=2)]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        images, depths_m = zip(*(self._draw(rng) for _ in range(size)), strict=True)
        return {"image": np.stack(images), "depth": np.stack(depths_m)[:, None]}

    def picture(self, batch: Batch) -> RgbImage:
        images = batch["image"][:8]
        depths = [batch["depth"][:8], *self.networks(images)]
        return contact_sheet([list(images.cpu().numpy()), *map(depth_pictures, depths)])

    def _draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        if rng.uniform() < self._settings.photo_share:
            index = rng.choice(len(self._photos), p=self._chances)
            rgb, depth_m = random_view(self._photos[index], self._labels_m[index], self._size, rng)
        else:
            rgb, depth_m = self._scenes.draw(rng)
        return random_colours(rgb, rng), cv2.resize(depth_m, None, fx=0.25, fy=0.25)

    def _losses(self, batch: Batch) -> Losses:
        coarse, fine = self.networks.log_depths(batch["image"])
        weights = self._settings.weights
        coarse_losses = log_depth_losses(upsampled(coarse, fine.shape[2:]), batch["depth"], weights)
        coarse_loss = self._settings.coarse_weight * (coarse_losses["shape"] + coarse_losses["metres"])
        return log_depth_losses(fine, batch["depth"], weights) | {"coarse": coarse_loss}


def _labelled(photos: list[Path], weights: Path, size: Size, run: Run) -> Iterator[tuple[RgbImage, np.ndarray]]:
    teacher = Teacher(weights).to(run.fabric.device)
    for start in range(0, len(photos), _CHUNK):
        originals = [read_rgb(path) for path in photos[start : start + _CHUNK]]
        images = np.stack([cv2.resize(rgb, teacher.shape.size, interpolation=cv2.INTER_AREA) for rgb in originals])
        with run.fabric.autocast():
            labels_m = teacher(torch.from_numpy(images).to(run.fabric.device))
        for rgb, label_m in zip(originals, labels_m.cpu().numpy(), strict=True):
            yield cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), label_m[0]


def main(settings: Settings, run: Run) -> None:
    task = DistilTask(settings, run)
    train(task, settings.loop, run)
    description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, task.training_data)
    deliver("flight", task.networks, description, settings, run)
