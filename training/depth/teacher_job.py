"""Train the teacher on scenes under random water."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import cv2
import numpy as np
import torch

from training.cache import cached
from training.data.augment import random_colours
from training.data.folders import split_photos
from training.depth.losses import LogDepthWeights, log_depth_losses
from training.depth.teacher import ARCHITECTURE, PATCH, Teacher, TeacherShape
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive, train
from training.run import JobSettings, Run
from training.scenes import Scenes, SceneSettings
from training.tensors import depth_pictures, stacked
from training.weight_files import Description, save_weights
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.preview import contact_sheet

_CHUNK = 8
_TEXTURE_EVERY = 5


@dataclass
class Settings(JobSettings):
    network: TeacherShape = field(default_factory=TeacherShape)
    scenes: SceneSettings = field(default_factory=SceneSettings)
    photos: list[str] = field(default_factory=list)
    """Folders of real photos, which lend their textures to the rendered scenes."""
    samples: int = 5000
    """With a frozen backbone, the pictures whose features are cached, at 2.5 MB each."""
    learning_rate: float = 2e-3
    backbone_rate_share: float = 0.01
    weights: LogDepthWeights = field(default_factory=LogDepthWeights)
    loop: LoopSettings = field(default_factory=LoopSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("samples", "learning_rate"))


class TeacherTask:
    """A backbone that learns sees new pictures in every step. A frozen one's features are worked out once."""

    def __init__(self, settings: Settings, scenes: Scenes, run: Run) -> None:
        self._settings, self._scenes = settings, scenes
        self._output = (settings.network.width * 4 // PATCH, settings.network.height * 4 // PATCH)
        self._teacher = Teacher(settings.network).to(run.fabric.device)
        self.networks = self._teacher.learned().requires_grad_()
        self._cache: dict[str, np.ndarray] = {}
        if not settings.network.tuned_blocks:
            names = ("features", "feature_images", "feature_depth")
            arrays = cached(run, names, settings.samples, lambda: self._samples(run))
            self._cache = dict(zip(("features", "image", "depth"), arrays, strict=True))

    def phases(self) -> list[Phase]:
        settings = self._settings
        groups: list[dict[str, Any]] = [
            {"params": self.networks["head"].parameters()},
            {"params": self.networks["blocks"].parameters(), "rate_share": settings.backbone_rate_share},
        ]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
        rate = one_cycle(settings.learning_rate, settings.loop.steps)
        return [Phase("teacher", optimizer, rate, self._losses)]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        if not self._cache:
            return stacked([self._draw(rng) for _ in range(size)])
        chosen = rng.integers(self._settings.samples, size=size)
        return {name: array[chosen] for name, array in self._cache.items()}

    def picture(self, batch: Batch) -> RgbImage:
        batch = {name: tensor[:8] for name, tensor in batch.items()}
        images, predicted = list(batch["image"].cpu().numpy()), self._predict(batch).exp()
        return contact_sheet([images, depth_pictures(batch["depth"]), depth_pictures(predicted)])

    def _predict(self, batch: Batch) -> torch.Tensor:
        if not self._cache:
            return self._teacher.log_depth(batch["image"])
        return self._teacher.head(batch["features"].permute(0, 3, 1, 2).float(), batch["image"])

    def _losses(self, batch: Batch) -> Losses:
        return log_depth_losses(self._predict(batch), batch["depth"], self._settings.weights)

    def _draw(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        rgb, truth = self._scenes.draw(rng)
        image = random_colours(rgb, rng) if rng.uniform() < 0.5 else rgb
        return {"image": image, "depth": cv2.resize(truth[..., 0], self._output)[None]}

    def _samples(self, run: Run) -> Iterator[tuple[np.ndarray, ...]]:
        rng, count = np.random.default_rng(self._settings.seed), self._settings.samples
        for start in range(0, count, _CHUNK):
            images, depths_m = stacked([self._draw(rng) for _ in range(min(_CHUNK, count - start))]).values()
            with run.fabric.autocast():
                features = self._teacher.backbone(torch.from_numpy(images).to(run.fabric.device))
            guides = (cv2.resize(rgb, self._output, interpolation=cv2.INTER_AREA) for rgb in images)
            yield from zip(features.permute(0, 2, 3, 1).half().cpu().numpy(), guides, depths_m, strict=True)


def main(settings: Settings, run: Run) -> None:
    photos = split_photos(settings.photos)[0][::_TEXTURE_EVERY] if settings.photos else []
    scenes = Scenes(settings.scenes, settings.network.size, run, [read_rgb(path) for path in photos])
    task = TeacherTask(settings, scenes, run)
    train(task, settings.loop, run)
    if run.is_main:
        description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, scenes.description)
        save_weights(run.out / "teacher.safetensors", task.networks, description)
