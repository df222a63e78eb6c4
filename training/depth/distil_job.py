"""Train the flight model, on photos that the teacher labels and on scenes with true depth."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import cv2
import numpy as np
from omegaconf import MISSING

from training.cache import cached
from training.data.augment import random_view
from training.data.folders import describe, list_photos
from training.depth.labels import labelled
from training.depth.mobile import ARCHITECTURE, MobileDepth, MobileShape
from training.depth.student import StudentSettings, StudentTask
from training.depth.teacher import ARCHITECTURE as TEACHER
from training.depth.teacher import Teacher
from training.export_job import deliver
from training.loop import train
from training.run import Run
from training.scenes import Scenes, SceneSettings, stored_size
from training.weight_files import Description, load_weights
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb


@dataclass
class Settings(StudentSettings):
    network: MobileShape = field(default_factory=MobileShape)
    pretrained: bool = True
    teacher: str = MISSING
    photos: list[str] = MISSING
    """Folders of real underwater photos, without depth."""
    photo_share: float = 0.7
    scenes: SceneSettings = field(default_factory=SceneSettings)


class FlightData:
    def __init__(self, settings: Settings, run: Run) -> None:
        self._settings, self._size = settings, (settings.network.width, settings.network.height)
        photos, teacher = list_photos(settings.photos), Path(settings.teacher).expanduser()
        settings.scenes.pairs()  # a wrong folder is named before any slow work
        taught_on = load_weights(teacher, TEACHER)[1].training_data

        def rows() -> Iterator[tuple[RgbImage, np.ndarray]]:
            for rgb, label_m in labelled(map(read_rgb, photos), Teacher(teacher), run):
                yield cv2.resize(rgb, stored_size(self._size), interpolation=cv2.INTER_AREA), label_m

        self._photos, self._labels_m = cached(run, ("photos", "labels"), len(photos), rows)
        # Many photos are flat close-ups. Those with some depth to them teach more, so they are drawn more.
        relief = np.log(self._labels_m).std(axis=(1, 2), dtype=float).clip(0.1, 0.5)
        self._chances = relief / relief.sum()
        self._scenes = Scenes(settings.scenes, self._size, run, list(self._photos))
        self.description = (
            f"model-labelled photos: {describe(photos)}; true depth: {self._scenes.description}; teacher: {taught_on}"
        )

    def draw(self, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
        if rng.uniform() >= self._settings.photo_share:
            return self._scenes.draw(rng)
        index = rng.choice(len(self._photos), p=self._chances)
        return random_view(self._photos[index], self._labels_m[index], self._size, rng)


def main(settings: Settings, run: Run) -> None:
    network = MobileDepth(settings.network, settings.pretrained)
    data = FlightData(settings, run)
    train(StudentTask(network, settings, data.draw), settings.loop, run)
    description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, data.description)
    deliver("flight", network, description, settings, run)
