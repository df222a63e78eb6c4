"""A depth model on what no evaluation site has: unseen rendered scenes, ropes, open water, murk and silt."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np

from training.data.drawing import Picture
from training.data.faults import random_faults, with_silt
from training.data.folders import split_photos
from training.data.staged import staged_scenes
from training.data.water import random_water, submerge, typical_depth
from training.scenes import within_sight
from uw_depth_ros import DepthEstimator
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.evaluation import score_frame
from uw_depth_ros.core.image_files import read_rgb, water_path
from uw_depth_ros.core.metrics import mean_scores, median_ratio
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.core.table import markdown_table

DATA = Path(os.environ.get("UW_DEPTH_DATA", "data"))
_UNSEEN_SEED = 4242
_THICKEST_PX = 24


def unseen_scenes(count: int, photos: Sequence[Path]) -> list[Picture]:
    """Under random water, with textures from held-out photos. Depth is NaN beyond what the model is taught to see."""
    rng = np.random.default_rng(_UNSEEN_SEED)
    scenes = list(staged_scenes(rng, count, (256, 192), [read_rgb(path) for path in photos]))
    for scene in scenes:
        water = random_water(rng, typical_m := typical_depth(scene.depth_m))
        scene.rgb = random_faults(submerge(scene.rgb, scene.depth_m, water, rng), rng)
        scene.depth_m[scene.depth_m > np.minimum(within_sight(scene.depth_m, typical_m), water.visibility_m)] = np.nan
    return [scene for scene in scenes if np.isfinite(scene.depth_m).any()]


def rendered_figures(estimator: DepthEstimator, scenes: Sequence[Picture]) -> dict[str, float]:
    scores, errors, widths_px, noticed = [], [], [], []
    for scene in scenes:
        depth = estimator.estimate(scene.rgb)
        if not depth.blindness:
            scores.append(score_frame(depth, scene.depth_m, metric=True))
        fine_m = resized(depth.fine, size_of(scene.rgb))
        rod = (scene.rod_width_px >= 3) & (scene.rod_width_px < _THICKEST_PX) & np.isfinite(scene.depth_m)
        errors.append(np.abs(fine_m[rod] * median_ratio(scene.depth_m, fine_m) / scene.depth_m[rod] - 1))
        widths_px.append(scene.rod_width_px[rod])
        noticed.append(_stands_out(fine_m, 1.1)[rod & _stands_out(scene.depth_m, 1.25)])
    good, width_px, mean = np.concatenate(errors) < 0.25, np.concatenate(widths_px), mean_scores(scores)
    return {
        "rendered: AbsRel": mean.abs_rel,
        "rendered: inside the 90% interval": mean.within_interval,
        f"ropes and poles of 3 to {_THICKEST_PX} px within 25%": good.mean(),
        "those of 3 to 6 px": good[width_px < 6].mean(),
        "put before their background": np.concatenate(noticed).mean(),
    }


def _stands_out(depth_m: np.ndarray, factor: float) -> np.ndarray:
    depth_m = np.fmin(depth_m, np.float32(1000))
    return np.asarray(factor * depth_m < cv2.morphologyEx(depth_m, cv2.MORPH_CLOSE, np.ones((31, 31), np.uint8)))


def open_water_figures(estimator: DepthEstimator, photos: Sequence[Path]) -> dict[str, float]:
    pairs = [(read_rgb(path), read_rgb(water_path(path))[..., 0]) for path in photos if water_path(path).exists()]
    rng = np.random.default_rng(_UNSEEN_SEED)

    def called_open(change: Callable[[RgbImage], RgbImage]) -> np.ndarray:
        return np.array([estimator.estimate(change(rgb)).fine == np.inf for rgb, _ in pairs])

    def faded(rgb: RgbImage, veil: float) -> RgbImage:
        return (0.15 * rgb + 0.85 * veil * rgb.mean(axis=(0, 1))).astype(np.uint8)

    called, true = (
        called_open(lambda rgb: rgb),
        np.array([cv2.resize(mask, estimator.model.size) > 127 for _, mask in pairs]),
    )
    silted = [with_silt(cv2.resize(rgb, estimator.model.size), rng) for rgb, _ in pairs]
    in_silt = np.concatenate([estimator.estimate(rgb).fine[thickness > 0.6] for rgb, thickness in silted])
    return {
        f"open water: IoU on {len(pairs)} held-out photos": (called & true).sum() / (called | true).sum(),
        "open water: precision": (called & true).sum() / max(called.sum(), 1),
        "called open with 15% of the contrast left": called_open(lambda rgb: faded(rgb, 1)).mean(),
        "called open with 15% of the light left": called_open(lambda rgb: faded(rgb, 0)).mean(),
        "called open in thick silt": (in_silt == np.inf).mean(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["flight"], metavar="MODEL")
    models, held_out = parser.parse_args().models, split_photos([str(DATA / "underwater")])[1]
    unseen, estimators = unseen_scenes(240, held_out), [DepthEstimator(model, "onnxruntime") for model in models]
    columns = [rendered_figures(each, unseen) | open_water_figures(each, held_out) for each in estimators]
    print(markdown_table(("", *models), [[name, *(f"{each[name]:.3f}" for each in columns)] for name in columns[0]]))
