"""The folder format: NAME.jpg, with companions such as NAME.depth.png beside it."""

import re
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.compressed import decode, opened
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import PICTURE_MB, read_bounded

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".ppm", ".pgm"})
DEPTH_SUFFIX = ".depth.png"
PREVIEW_SUFFIX = ".preview.jpg"
_WATER_SUFFIX = ".water.png"
_COMPANIONS = (DEPTH_SUFFIX, PREVIEW_SUFFIX, _WATER_SUFFIX)
_OPEN_WATER_MM = 65535
_CACHED_PIXELS = 30_000
"""A band of this many stays in the CPU's cache from one pass to the next."""


def list_images(folder: Path, suffixes: frozenset[str] = IMAGE_SUFFIXES) -> list[Path]:
    """The pictures in and below a folder, frame2 before frame10, without companions or hidden files."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    images = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not path.name.lower().endswith(_COMPANIONS)
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    ]
    if not images:
        raise InputError(f"{folder}: no pictures in this folder")
    return sorted(images, key=lambda path: re.sub(r"\d+", lambda number: number[0].zfill(24), str(path)))


def depth_path(image: Path) -> Path:
    return image.with_name(image.stem + DEPTH_SUFFIX)


def water_path(image: Path) -> Path:
    return image.with_name(image.stem + _WATER_SUFFIX)


def read_rgb(path: Path) -> RgbImage:
    data = read_bounded(path, PICTURE_MB)
    try:
        return decode(data, upright=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def write_rgb(path: Path, rgb: RgbImage) -> None:
    path.write_bytes(encode_rgb(rgb, path.suffix))


def encode_rgb(rgb: RgbImage, suffix: str) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()


def read_depth(path: Path) -> np.ndarray:
    """Metres, with NaN for unknown and +Inf for open water."""
    data = read_bounded(path, PICTURE_MB)
    try:
        with opened(data) as picture:
            if not picture.mode.startswith("I"):
                raise InputError("depth must be a 16-bit grey PNG, in millimetres")
            millimetres = np.asarray(picture)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    depth_m = millimetres.astype(np.float32) / 1000
    depth_m[millimetres == 0] = np.nan
    depth_m[millimetres == _OPEN_WATER_MM] = np.inf
    return depth_m


def write_depth(path: Path, depth_m: np.ndarray) -> None:
    path.write_bytes(depth_png(depth_m))


def depth_png(depth_m: np.ndarray) -> bytes:
    """Uint16 millimetres. A surface is never rounded into 0 (unknown) or 65535 (open water)."""
    millimetres = np.empty(depth_m.shape, np.uint16)
    rows = max(1, _CACHED_PIXELS // depth_m.shape[1])
    for start in range(0, len(depth_m), rows):
        band_m = depth_m[start : start + rows]
        band = np.clip(band_m * 1000 + 0.5, 1, _OPEN_WATER_MM - 1)
        band[~(band_m > 0)] = 0
        band[band_m == np.inf] = _OPEN_WATER_MM
        millimetres[start : start + rows] = band
    return cv2.imencode(".png", millimetres)[1].tobytes()


def read_rgbd(image: Path) -> tuple[RgbImage, np.ndarray]:
    rgb = read_rgb(image)
    return rgb, depth_for(image, rgb)


def depth_for(image: Path, rgb: RgbImage) -> np.ndarray:
    """A picture's depth file, which may have another resolution but not another shape."""
    depth_m = read_depth(depth_path(image))
    (rows, columns), (depth_rows, depth_columns) = rgb.shape[:2], depth_m.shape
    if abs(depth_columns / depth_rows * rows / columns - 1) > 0.02:
        raise InputError(
            f"{depth_path(image)}: {depth_columns}x{depth_rows} is another shape than its {columns}x{rows} picture"
        )
    return depth_m
