"""Train the teacher's head, on cached features of scenes under random water."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

import cv2
import numpy as np
import torch

from training.cache import cached
from training.data.augment import random_colours
from training.data.folders import split_photos
from training.depth.losses import LogDepthWeights, log_depth_losses
from training.depth.teacher import ARCHITECTURE, PATCH, Backbone, Head, TeacherShape
from training.loop import Batch, LoopSettings, Losses, Phase, one_cycle, require_positive, train
from training.run import JobSettings, Run
from training.scenes import Scenes, SceneSettings
from training.tensors import depth_pictures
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
    """Underwater pictures whose features are cached, at 2.5 MB each."""
    learning_rate: float = 2e-3
    weights: LogDepthWeights = field(default_factory=LogDepthWeights)
    loop: LoopSettings = field(default_factory=LoopSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("samples", "learning_rate"))


class TeacherTask:
    def __init__(self, settings: Settings, scenes: Scenes, run: Run) -> None:
        self._settings = settings
        names = ("features", "feature_images", "feature_depth")
        self._features, self._images, self._depth_m = cached(
            run, names, settings.samples, lambda: _samples(settings, scenes, run)
        )
        torch.manual_seed(settings.seed)  # the same start whether or not this process filled the cache
        self.networks = Head(self._features.shape[-1], settings.network.channels)

    def phases(self) -> list[Phase]:
        optimizer = torch.optim.AdamW(self.networks.parameters(), weight_decay=0.05, fused=True)
        return [
            Phase("head", optimizer, one_cycle(self._settings.learning_rate, self._settings.loop.steps), self._losses)
        ]

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        chosen = rng.integers(len(self._features), size=size)
        return {"features": self._features[chosen], "image": self._images[chosen], "depth": self._depth_m[chosen, None]}

    def picture(self, batch: Batch) -> RgbImage:
        images, predicted = list(batch["image"].cpu().numpy()), self._predict(batch).exp()
        return contact_sheet([images, depth_pictures(batch["depth"]), depth_pictures(predicted)])

    def _predict(self, batch: Batch) -> torch.Tensor:
        return self.networks(batch["features"].permute(0, 3, 1, 2).float(), batch["image"])

    def _losses(self, batch: Batch) -> Losses:
        return log_depth_losses(self._predict(batch), batch["depth"], self._settings.weights)


def _samples(settings: Settings, scenes: Scenes, run: Run) -> Iterator[tuple[np.ndarray, ...]]:
    backbone = Backbone(settings.network).to(run.fabric.device)
    rng = np.random.default_rng(settings.seed)
    output = (settings.network.width * 4 // PATCH, settings.network.height * 4 // PATCH)
    for start in range(0, settings.samples, _CHUNK):
        drawn = [scenes.draw(rng) for _ in range(min(_CHUNK, settings.samples - start))]
        drawn = [(random_colours(rgb, rng) if rng.uniform() < 0.5 else rgb, truth[..., 0]) for rgb, truth in drawn]
        with run.fabric.autocast():
            features = backbone(torch.from_numpy(np.stack([rgb for rgb, _ in drawn])).to(run.fabric.device))
        for feature, (rgb, depth_m) in zip(features.permute(0, 2, 3, 1).half().cpu().numpy(), drawn, strict=True):
            yield feature, cv2.resize(rgb, output, interpolation=cv2.INTER_AREA), cv2.resize(depth_m, output)


def main(settings: Settings, run: Run) -> None:
    photos = split_photos(settings.photos)[0][::_TEXTURE_EVERY] if settings.photos else []
    scenes = Scenes(settings.scenes, settings.network.size, run, [read_rgb(path) for path in photos])
    task = TeacherTask(settings, scenes, run)
    train(task, settings.loop, run)
    if run.is_main:
        description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, scenes.description)
        save_weights(run.out / "teacher.safetensors", task.networks, description)
