"""Write a synthetic underwater RGB-D dataset of any size, by translating scenes that have true depth."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np
import torch
from tqdm import tqdm

from training.loop import require_positive
from training.run import JobSettings, Run
from training.scenes import Scenes, SceneSettings
from uw_depth_ros.atomic import replacing
from uw_depth_ros.core.image_files import depth_path, write_depth, write_rgb
from uw_depth_ros.core.translator import Style, Translator

FORMAT_VERSION = 1


@dataclass
class Settings(JobSettings):
    count: int = 1000
    model: str = "translator"
    scenes: SceneSettings = field(default_factory=SceneSettings)
    width: int = 384
    height: int = 288
    continuous: bool = False
    """Also draw waters between blue and green."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, names=("count", "width", "height"))


def main(settings: Settings, run: Run) -> None:
    """Each pair depends only on the seed and its number, so a stopped run resumes, and a larger count adds more."""
    folder = run.out / "rgbd"
    with Translator(settings.model, threads=torch.get_num_threads()) as translator:
        scenes = Scenes(settings.scenes, (settings.width, settings.height), run)
        source = {"format_version": FORMAT_VERSION, "translator_sha256": translator.model.sha256}
        for index in tqdm(
            range(run.fabric.global_rank, settings.count, run.fabric.world_size), disable=not run.is_main
        ):
            image = folder / f"{index:06d}.jpg"
            if image.exists():
                continue
            rng = np.random.default_rng([settings.seed, index])
            rgb, depth_m = scenes.draw_in_air(rng)
            style = Style(rng.uniform() if settings.continuous else index % 2, rng.uniform(-1, 1))
            # The picture comes last, so that no reader finds it without its depth.
            with (
                replacing(image) as picture,
                replacing(depth_path(image)) as depth,
                replacing(image.with_suffix(".json")) as record,
            ):
                write_rgb(picture, translator.translate(rgb, depth_m, style))
                write_depth(depth, depth_m)
                record.write_text(json.dumps(source | asdict(style)) + "\n")
    print(f"{folder} holds {settings.count} pairs")
