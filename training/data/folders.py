"""Training folders: photos, and RGB-D pairs of NAME.jpg with NAME.depth.png."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from uw_depth_ros.core.dataset import is_captured
from uw_depth_ros.core.image_files import depth_path, list_images
from uw_depth_ros.errors import InputError


def list_photos(folders: Sequence[str]) -> list[Path]:
    if not folders:
        raise InputError("the recipe names no folder of pictures")
    photos = [path for folder in folders for path in list_images(Path(folder).expanduser())]
    for folder in sorted({path.parent for path in photos}):
        if (folder / "site.json").exists():
            raise InputError(f"{folder} is an evaluation site (it has a site.json), and is never trained on")
    return photos


def split_photos(folders: Sequence[str]) -> tuple[list[Path], list[Path]]:
    """Those to learn from, and every twelfth, from which neither the teacher nor the flight model learns anything."""
    photos = list_photos(folders)
    if len(photos) < 2:
        raise InputError(f"{photos[0].parent}: holds one photo, and it takes two, since some are held out")
    return [path for index, path in enumerate(photos) if index % 12], photos[::12]


def list_rgbd(folders: Sequence[str]) -> list[Path]:
    images = list_photos(folders)
    for image in images:
        if not depth_path(image).is_file():
            raise InputError(f"{depth_path(image)} is missing: every RGB-D picture needs its depth file")
    return images


def describe(paths: Sequence[Path]) -> str:
    """Such as 'nyu_v2 (1449), middlebury (37)': for a model's metadata, so it holds no local path."""
    names = Counter("model-labelled captures" if is_captured(path) else path.parent.name for path in paths)
    return ", ".join(f"{name} ({count})" for name, count in names.items())
