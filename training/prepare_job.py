"""Put a public set, or a heap of photos, into the project's folder format."""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from omegaconf import MISSING
from tqdm import tqdm

from training.data.public_sets import d_hazy_pairs, nyu_pairs, squid_pairs
from training.data.water_colour import water_colour
from training.run import JobSettings, Run
from uw_depth_ros.atomic import replacing
from uw_depth_ros.core.image_files import depth_path, list_images, read_rgb, write_depth, write_rgb
from uw_depth_ros.errors import InputError

_READERS = {"nyu": nyu_pairs, "d-hazy": d_hazy_pairs, "squid": squid_pairs}


@dataclass
class Settings(JobSettings):
    format: str = MISSING
    source: str = MISSING


def main(settings: Settings, run: Run) -> None:
    source = Path(settings.source).expanduser()
    if settings.format not in (*_READERS, "photos"):
        raise InputError(f"format must be one of {', '.join(_READERS)}, photos, not {settings.format}")
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if run.out.exists() and any(run.out.iterdir()) and not (run.out / "settings.yaml").exists():
        raise InputError(f"{run.out} holds other files, which could be replaced: choose an empty --out")
    if run.out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{run.out} lies inside the source: choose another --out")
    counts = _sort_photos(source, run) if settings.format == "photos" else _convert(settings.format, source, run)
    for folder, count in counts.items():
        print(f"{folder}: {count} pictures")


def _convert(format_name: str, source: Path, run: Run) -> Counter[Path]:
    counts: Counter[Path] = Counter()
    for name, rgb, depth_m in tqdm(_READERS[format_name](source)):
        if not counts:
            run.claim_folder()
        image = run.out / f"{name}.png"
        with replacing(image) as picture, replacing(depth_path(image)) as depth:
            write_rgb(picture, np.ascontiguousarray(rgb))
            write_depth(depth, depth_m)
        if format_name == "squid":  # marks it as a site to score on, and never to train on
            image.with_name("site.json").write_text('{"metric": true, "credit": "SQUID, Berman and others"}\n')
        counts[image.parent] += 1
    return counts


def _sort_photos(source: Path, run: Run) -> Counter[Path]:
    """Copies, with their subfolders in their names: a class folder's own name is what labels a photo."""
    counts: Counter[Path] = Counter()
    paths, names = list_images(source), Counter[str]()
    run.claim_folder()
    for path in tqdm(paths):
        folder = run.out / (water_colour(path, read_rgb(path)) or "neither")
        name = "_".join(path.relative_to(source).parts)
        names[name] += 1
        with replacing(folder / (name if names[name] == 1 else f"{names[name]}~{name}")) as scratch:
            shutil.copyfile(path, scratch)
        counts[folder] += 1
    return counts
