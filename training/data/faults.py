"""What comes between a scene and its file: the glow of lamps, silt, marine snow, blur and compression."""

import cv2
import numpy as np

from training.data.water import typical_depth
from uw_depth_ros.core.compressed import decode, encode_jpeg
from uw_depth_ros.core.encodings import RgbImage, size_of


def random_faults(rgb: RgbImage, rng: np.random.Generator) -> RgbImage:
    """None of them is a surface, so the depth stays true."""
    if rng.uniform() < 0.2:
        rgb = _with_snow(rgb, rng)
    if rng.uniform() < 0.08:
        streak = cv2.line(np.zeros((5, 5), np.float32), (0, turn := int(rng.integers(5))), (4, 4 - turn), 1)
        rgb = cv2.filter2D(rgb, -1, (streak if rng.uniform() < 0.6 else streak.T) / streak.sum())
    return decode(encode_jpeg(rgb, int(rng.integers(30, 85)))) if rng.uniform() < 0.25 else rgb


def with_glow(rgb: RgbImage, depth_m: np.ndarray, rng: np.random.Generator) -> RgbImage:
    """A lamp lights a pool, and the water in its beam shines back, more of it the longer the way."""
    across, down = np.meshgrid(*[np.linspace(-1, 1, 16, dtype=np.float32)] * 2)
    pool, beam = (
        cv2.resize(
            np.exp(
                -((across - rng.uniform(-far, far)) ** 2 + (down - rng.uniform(-far, far)) ** 2) / rng.uniform(0.6, 2.5)
            ),
            size_of(rgb),
        )
        for far in (0.4, 1.2)
    )
    glow = (
        beam
        * (1 - np.exp(-np.nan_to_num(depth_m, nan=typical_depth(depth_m), posinf=30) / rng.uniform(0.5, 3)))
        * rng.uniform(0.1, 0.6)
    )
    colour = np.array(cv2.mean(rgb)[:3], np.float32)
    return np.clip(rgb * (0.35 + 0.85 * pool)[..., None] + glow[..., None] * colour, 0, 255).astype(np.uint8)


def with_silt(rgb: RgbImage, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
    """A cloud close to the lens, and how thick it is at each pixel, from 0 to 1."""
    billows = sum(
        cv2.resize(rng.standard_normal((cells, cells), np.float32), size_of(rgb), interpolation=cv2.INTER_CUBIC)
        * 3
        / cells
        for cells in (3, 8)
    )
    thickness = np.clip(0.5 * np.asarray(billows) + rng.uniform(0.2, 0.9), 0, 1)
    colour = np.array(cv2.mean(rgb)[:3]) * rng.uniform(0.2, 0.8) + np.array([75, 70, 55]) * rng.uniform(0.3, 1.4)
    cloud = np.clip(colour * (1 + 0.06 * np.asarray(billows))[..., None], 0, 255).astype(np.uint8)
    return cv2.blendLinear(cloud, rgb, thickness, 1 - thickness), thickness


def with_murk(rgb: RgbImage, rng: np.random.Generator) -> RgbImage:
    """Little is left to see: the water is thick, or the light is gone."""
    kept = rng.uniform(0.04, 0.25)
    veil = np.array(cv2.mean(rgb)[:3]) * (1 - kept) * (rng.uniform() < 0.65)
    noise = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * rng.uniform(0, 3)
    return np.clip(rgb * np.float32(kept) + veil.astype(np.float32) + noise, 0, 255).astype(np.uint8)


def _with_snow(rgb: RgbImage, rng: np.random.Generator) -> RgbImage:
    flakes = np.zeros_like(rgb)
    for column, row in rng.integers(size_of(rgb), size=(int(np.exp(rng.uniform(2, 5.3))), 2)).tolist():
        cv2.circle(flakes, (column, row), min(4, int(rng.exponential(0.8))), (rng.uniform(20, 140),) * 3, -1)
    return cv2.add(rgb, cv2.GaussianBlur(flakes, (3, 3), 0))
