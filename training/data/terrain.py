"""A procedural seabed that repeats in both directions: sand, slopes and rocks, as height and colour maps."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage

TILE_M = 16.0
CELLS = 1024
CELL_M = TILE_M / CELLS


@dataclass(frozen=True)
class Terrain:
    height_m: np.ndarray
    colour: np.ndarray
    """Sunlit linear RGB, on the same grid."""
    grain: np.ndarray
    """Fine texture, around zero, that multiplies the colour close up."""


def random_terrain(rng: np.random.Generator, photos: Sequence[RgbImage] = ()) -> Terrain:
    """Given photos, most seabeds wear their detail, so that a network cannot learn just one kind of noise."""
    ground_m = _noise(rng, 2.4, longest_m=8) * rng.uniform(0.03, 0.45)
    rocks_m, rock_colour = _rocks(rng)
    rocky = np.clip(rocks_m / 0.03, 0, 1)
    height_m = ground_m + rocks_m + rocky * _noise(rng, 1.7, longest_m=0.5) * rng.uniform(0.015, 0.05)
    height_m += (1 - rocky) * _ripples(rng)

    sand = (np.array([0.62, 0.56, 0.44]) * rng.uniform(0.6, 1.1) * rng.uniform(0.93, 1.07, 3)).astype(np.float32)
    weed = np.clip(_noise(rng, 1.3, longest_m=2) * 2 - rng.uniform(0, 5), 0, 1)[..., None]
    floor = sand + weed * (rng.uniform(0.08, 0.25, 3).astype(np.float32) - sand)
    mottle = np.exp(_noise(rng, 0.9, longest_m=0.6) * (0.08 + rocky * rng.uniform(0.25, 0.55)))
    albedo = floor + rocky[..., None] * (rock_colour - floor)
    colour = albedo * (mottle * _sunlight(height_m, rng))[..., None]
    if len(photos) and rng.uniform() < 0.8:
        colour *= np.exp(_photo_detail(photos, rng) * rng.uniform(0.3, 1.2))
        return Terrain(height_m, colour, _photo_detail(photos, rng) * rng.uniform(0.7, 1.6))
    return Terrain(height_m, colour, _noise(rng, 0.9, longest_m=1) * rng.uniform(0.08, 0.25))


def _photo_detail(photos: Sequence[RgbImage], rng: np.random.Generator) -> np.ndarray:
    """A mosaic of patches from a few photos, in log colour, less their lighting and haze."""
    across = int(rng.choice([2, 4, 8]))
    side, chosen = CELLS // across, rng.integers(len(photos), size=rng.integers(1, 4))

    def patch() -> np.ndarray:
        photo = photos[rng.choice(chosen)]
        length = int(min(photo.shape[:2]) * rng.uniform(0.4, 0.7))
        left = rng.integers(photo.shape[1] - length + 1)
        # The bottom of a photo is the likeliest part to be a surface, and in focus.
        logs = np.log(photo[-length:, left : left + length].astype(np.float32) + 16)
        detail = logs - cv2.GaussianBlur(logs, (0, 0), length / 10)
        return np.rot90(cv2.resize(detail * (0.35 / (detail.std() + 0.05)), (side, side)), int(rng.integers(4)))

    return np.vstack([np.hstack([patch() for _ in range(across)]) for _ in range(across)]).clip(-1.2, 0.8)


def _noise(rng: np.random.Generator, smoothness: float, longest_m: float) -> np.ndarray:
    """Fractal noise of unit variance. Made from a spectrum, so it tiles."""
    per_m = np.hypot(np.fft.fftfreq(CELLS, CELL_M)[:, None], np.fft.rfftfreq(CELLS, CELL_M)).astype(np.float32)
    phases = rng.standard_normal((*per_m.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = np.fft.irfft2(phases * np.maximum(per_m, 1 / longest_m) ** -smoothness).astype(np.float32)
    return (field - field.mean()) / field.std()


def _ripples(rng: np.random.Generator) -> np.ndarray:
    turn = np.arange(CELLS, dtype=np.float32) * (2 * np.pi / CELLS)
    across, along = (int(waves) for waves in rng.integers(20, 70, 2))
    return np.sin(across * turn + along * turn[:, None] + 3 * _noise(rng, 2.5, longest_m=3)) * rng.uniform(0, 0.012)


def _rocks(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Heights and colours of many pebbles, fewer rocks and a few boulders."""
    height_m = np.zeros((CELLS, CELLS), np.float32)
    colour = np.zeros((CELLS, CELLS, 3), np.float32)
    lumps = _noise(rng, 2.0, longest_m=0.7)
    tint, variety = rng.uniform(0.8, 1.1, 3) * [0.34, 0.29, 0.22], rng.uniform(0.03, 0.3)
    count = int(np.exp(rng.uniform(np.log(150), np.log(4000))))
    for radius_m in np.minimum(0.06 * (1 + rng.pareto(rng.uniform(1.1, 1.8), count)), rng.uniform(0.5, 1.3, count)):
        reach = int(1.5 * radius_m / CELL_M)
        offsets = np.arange(-reach, reach + 1)
        patch = np.ix_(*((offsets + centre) % CELLS for centre in rng.integers(CELLS, size=2)))
        x = offsets * CELL_M / radius_m
        inside = 1 - (x * rng.uniform(0.9, 1.5)) ** 2 - (x[:, None] * rng.uniform(0.9, 1.5)) ** 2 + 0.2 * lumps[patch]
        dome_m = np.sqrt(np.maximum(inside, 0)) * radius_m * rng.uniform(0.4, 1.1)
        shade = tint * np.exp(rng.normal(0, 0.3) + rng.normal(0, variety, 3))
        colour[patch] = np.where((dome_m > height_m[patch])[..., None], shade, colour[patch])
        height_m[patch] = np.maximum(height_m[patch], dome_m)
    return height_m, colour


def _sunlight(height_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Diffuse light from above, dimmed in the hollows."""
    east, north = ((np.roll(height_m, -1, axis) - np.roll(height_m, 1, axis)) / (2 * CELL_M) for axis in (1, 0))
    sun_east, sun_north = rng.uniform(-0.5, 0.5), rng.uniform(-0.5, 0.5)
    facing = np.maximum(1 - east * sun_east - north * sun_north, 0) / np.sqrt(1 + east**2 + north**2)
    margin = 32
    surroundings_m = cv2.GaussianBlur(np.pad(height_m, margin, "wrap"), (0, 0), 9)[margin:-margin, margin:-margin]
    return (0.35 + 0.65 * facing) * np.clip(1 + 5 * (height_m - surroundings_m), 0.3, 1.15)
