"""Scoring on a site: a folder of pictures with true depth."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.dataset import is_captured
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import depth_path, list_images, read_rgbd
from uw_depth_ros.core.metrics import Scores, mean_scores, score
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import SETTINGS_MB, read_bounded


@dataclass(frozen=True)
class Method:
    depth: Callable[[RgbImage], np.ndarray | Depth]
    """Over the whole picture, at any resolution. A `Depth` has its uncertainty scored too."""
    in_metres: bool = True


@dataclass(frozen=True)
class SiteScores:
    frames: int
    by_method: dict[str, Scores]


def score_site(site: Path, methods: Mapping[str, Method]) -> SiteScores:
    """Score each frame on its own, then average."""
    images, metric = list_images(site), _is_metric(site)
    scores: dict[str, list[Scores]] = {name: [] for name in methods}
    for image in images:
        if is_captured(image):
            raise InputError(f"{image.parent} is a capture, whose depth is a model's estimate: it cannot score one")
        rgb, true_m = read_rgbd(image)
        if not np.isfinite(true_m).any():
            raise InputError(f"{depth_path(image)}: no pixel has a true depth")
        for name, method in methods.items():
            scores[name].append(score_frame(method.depth(rgb), true_m, metric and method.in_metres))
    return SiteScores(len(images), {name: mean_scores(each) for name, each in scores.items()})


def score_frame(depth: np.ndarray | Depth, true_m: np.ndarray, metric: bool) -> Scores:
    size = true_m.shape[::-1]
    if not isinstance(depth, Depth):
        return score(resized(depth, size), true_m, metric)
    sigma = cv2.resize(np.nan_to_num(depth.uncertainty, nan=np.fmax.reduce(depth.uncertainty, None)), size)
    return score(resized(depth.fine, size), true_m, metric, sigma)


def _is_metric(site: Path) -> bool:
    """Depth files are in millimetres, unless site.json says that their scale is arbitrary."""
    path = site / "site.json"
    if not path.exists():
        return True
    data = read_bounded(path, SETTINGS_MB)
    try:
        fields = json.loads(data)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("metric"), bool):
        raise InputError(f'{path}: needs "metric": true or "metric": false')
    return bool(fields["metric"])
