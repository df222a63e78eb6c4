"""Contact sheets of a translator, like the paper's figures 3 and 6."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from training.data.folders import list_rgbd
from training.data.seabed import random_scenes
from training.run import JobSettings, Run
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgbd, write_rgb
from uw_depth_ros.core.preview import contact_sheet
from uw_depth_ros.core.translator import Style, Translator

_ROWS = 4
_LATENTS = (1, 0, -1)


@dataclass
class Settings(JobSettings):
    model: str = "translator"
    rgbd: list[str] = field(default_factory=list)
    """Folders to take the scenes from. Without any, they are rendered."""


def write_sheets(model: str | Path, scenes: Sequence[tuple[RgbImage, np.ndarray]], out: Path) -> None:
    translator = Translator(model, "onnxruntime")
    scenes = [(cv2.resize(rgb, translator.model.size, interpolation=cv2.INTER_AREA), depth) for rgb, depth in scenes]
    styles = [Style(greenness, latent) for greenness in (0, 1) for latent in _LATENTS]
    by_class = [[rgb, *(translator.translate(rgb, depth_m, style) for style in styles)] for rgb, depth_m in scenes]
    mixed = [[translator.translate(*scenes[0], Style(share, z)) for share in np.linspace(0, 1, 7)] for z in _LATENTS]
    out.mkdir(parents=True, exist_ok=True)
    write_rgb(out / "class_by_latent.png", contact_sheet(by_class))
    write_rgb(out / "blue_to_green.png", contact_sheet(mixed))


def main(settings: Settings, run: Run) -> None:
    rng = np.random.default_rng(settings.seed)
    if settings.rgbd:
        paths = list_rgbd(settings.rgbd)
        scenes = [read_rgbd(paths[index]) for index in rng.permutation(len(paths))[:_ROWS]]
    else:
        scenes = [next(random_scenes(rng, 1, (320, 240))) for _ in range(_ROWS)]
    if run.is_main:
        write_sheets(settings.model, scenes, run.out)
