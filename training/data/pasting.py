"""Rendered ropes, chains and pilings in real photos, since the teacher is too coarse to label real ones."""

import cv2
import numpy as np

from training.data.water import typical_depth
from uw_depth_ros.core.encodings import RgbImage


def paste(rgb: RgbImage, truth: np.ndarray, thing: RgbImage, thing_m: np.ndarray, rng: np.random.Generator) -> None:
    """Put a cut-out among the photo's nearer surfaces, in its light and haze. `truth` is depth, then open water."""
    solid = np.isfinite(thing_m)
    if not solid.any():
        return
    behind_m = truth[..., 0]
    near_m = min(np.percentile(behind_m[solid], 30), typical_depth(behind_m)) * rng.uniform(0.5, 0.9)
    thing_m = thing_m * (near_m / np.median(thing_m[solid]))
    solid &= thing_m < behind_m
    light, haze = np.array(cv2.mean(rgb)[:3]), rng.uniform(0.1, 0.5)
    cast = (light / light.mean().clip(1)) ** rng.uniform(0.4, 1) * light.mean() / rng.uniform(90, 150)
    lit = cv2.transform(thing, np.column_stack([np.diag(cast * (1 - haze)), light * haze]))
    cover = cv2.GaussianBlur(solid.astype(np.float32), (3, 3), 0.5) * solid
    rgb[:] = cv2.blendLinear(lit, rgb, cover, 1 - cover)
    truth[solid] = np.column_stack([thing_m[solid], np.zeros(solid.sum())])
