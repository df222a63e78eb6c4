"""What a translator does to pictures, in 8-bit levels. A GAN's losses say little about that."""

from collections.abc import Sequence

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.translator import Style, Translator

Scene = tuple[RgbImage, np.ndarray]
"""A picture, and finite depth of the same size."""


def measure(translator: Translator, scenes: Sequence[Scene]) -> dict[str, float]:
    """Means over the scenes, which take the two classes in turn."""
    rows = [_measure_one(translator, *scene, greenness=index % 2) for index, scene in enumerate(scenes)]
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def _measure_one(translator: Translator, rgb: RgbImage, depth_m: np.ndarray, greenness: int) -> dict[str, float]:
    def translated(style: Style, depth: np.ndarray = depth_m) -> np.ndarray:
        return translator.translate(rgb, depth, style).astype(np.float32)

    blue, green = translated(Style(0)), translated(Style(1))
    plain, style = (blue, green)[greenness], Style(greenness)
    near_m, far_m = np.percentile(depth_m[np.isfinite(depth_m)], [1, 99])
    reversed_m = near_m + far_m - depth_m.clip(near_m, far_m)
    far, gained, given = depth_m > np.median(depth_m), np.abs(_edges(plain)), np.abs(_edges(rgb))
    return {
        "class: shift of blue minus green": _blueness(blue) - _blueness(green),
        "latent: change from -1 to +1": _change(translated(Style(greenness, 1)), translated(Style(greenness, -1))),
        "edge correlation": edge_correlation(plain, rgb),
        "checkerboard amplitude": _checkerboard(plain - rgb),
        "contrast kept, far half over near half": (gained[far].sum() / given[far].sum())
        / (gained[~far].sum() / given[~far].sum()),
        "depth: change when reversed": _change(plain, translated(style, reversed_m)),
    }


def edge_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """0 where either picture has no edges."""
    edges = _edges(first).ravel(), _edges(second).ravel()
    return float(np.corrcoef(*edges)[0, 1]) if all(np.ptp(each) for each in edges) else 0.0


def _blueness(picture: np.ndarray) -> float:
    return float(picture[..., 2].mean() - picture[..., 1].mean())


def _change(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.abs(first - second).mean())


def _edges(picture: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(picture.astype(np.float32), cv2.COLOR_RGB2GRAY)
    return cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), 1.5), -1)


def _checkerboard(difference: np.ndarray) -> float:
    """How far apart the mean levels of the 16 positions in a 4x4 tile lie, once shading is taken out."""
    detail = (difference - cv2.blur(difference, (9, 9)))[8:-8, 8:-8]
    return float(
        np.std([detail[row::4, column::4].mean(axis=(0, 1)) for row in range(4) for column in range(4)], axis=0).max()
    )
