"""Tiled, plated and striped tanks. Without them, a blue wall with lines on it reads as a net in open water."""

from collections.abc import Sequence

import cv2
import numpy as np

from training.data.seabed import View
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage


def random_tank(rng: np.random.Generator, size: Size, photos: Sequence[RgbImage]) -> tuple[RgbImage, np.ndarray]:
    """The inside of a box, in air. One of the `photos` stains its faces."""
    large = (size[0] * 3 // 2, size[1] * 3 // 2)
    pitch_deg = rng.uniform(-10, 40 if rng.uniform() < 0.75 else 90)
    view = View((0, 0, 0), rng.uniform(0, 360), pitch_deg, rng.normal(0, 6), rng.uniform(45, 90))
    rays = view.rays(large)
    reach_m = np.exp(rng.uniform(np.log([0.6, 0.6, 0.3]), np.log([7, 7, 2.5]))).astype(np.float32)
    ceiling = np.where(rays[2] > 0, np.float32(20), np.float32(1))
    x_m, y_m, z_m = reach_m[:, None] / np.maximum(np.abs(rays), 1e-6)
    depth_m = np.minimum(np.minimum(x_m, y_m), z_m * ceiling)
    face = (depth_m != x_m).astype(int) + ((depth_m != x_m) & (depth_m != y_m))
    x, y, z = rays * depth_m
    period_m = float(np.median(depth_m[::97]) * np.exp(rng.uniform(np.log(0.025), np.log(0.4))))
    across, along = np.where(face == 0, y, x) / period_m, np.where(face == 2, y, z) / period_m
    along *= rng.choice([1.0, 1.0, 2.0, 0.3, 0.0]).item()
    width = float(rng.uniform(0.05, 0.3))
    joint = (across - np.floor(across) > 1 - width) | (along - np.floor(along) > 1 - width)

    tile = rng.uniform(20, 230, 3)
    if rng.uniform() < 0.6:  # the colours of water are the ones that mislead
        tile = np.sort(tile)[[0, 1, 2] if rng.uniform() < 0.7 else [0, 2, 1]]
    colours = np.array([tile, rng.uniform(30, 255) * rng.uniform(0.8, 1, 3)])
    palette = (colours * rng.uniform(0.7, 1, (3, 1, 1))).reshape(6, 3).astype(np.uint8)
    rgb = palette.take(2 * face + joint, axis=0).reshape(large[1], large[0], 3)
    photo = np.asarray(photos[int(rng.integers(len(photos)))]) if photos else rgb
    maps = (each.reshape(large[::-1]) * np.float32(rng.uniform(2, 12)) for each in (across, along + z))
    stains = cv2.remap(photo, *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    rgb = cv2.addWeighted(rgb, 1 - (dirt := rng.uniform(0, 0.4)), stains, dirt, 0)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), cv2.resize(depth_m.reshape(large[::-1]), size)
