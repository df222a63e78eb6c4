"""Solids and caustics, drawn into a picture of the seabed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.data.seabed import View, filtered
from training.data.solids import Solid
from training.data.terrain import Terrain
from uw_depth_ros.core.encodings import RgbImage


@dataclass
class Picture:
    """As if in air."""

    rgb: RgbImage
    depth_m: np.ndarray
    rod_width_px: np.ndarray
    """How wide a rope, pole or pipe looks at each of its pixels; 0 elsewhere."""


def draw_solids(
    picture: Picture, solids: Sequence[Solid], view: View, terrain: Terrain, rng: np.random.Generator
) -> None:
    rows, columns = picture.depth_m.shape
    origin_m, rays = np.array(view.position_m), view.rays((columns, rows))
    to_pixels = np.linalg.inv(np.column_stack([rays[:, 1] - rays[:, 0], rays[:, columns] - rays[:, 0], rays[:, 0]]))
    pixel_rad, numbers = np.linalg.norm(rays[:, 1] - rays[:, 0]), np.arange(rows * columns).reshape(rows, columns)
    depth_m, widths_px = picture.depth_m.reshape(-1), picture.rod_width_px.reshape(-1)
    lit, mottle = np.zeros((rows * columns, 3), np.float32), np.zeros(rows * columns, np.float32)
    sun = np.array([*rng.uniform(-0.6, 0.6, 2), 0.8])
    for solid in solids:
        u, v, z = to_pixels @ (solid.corners_m - origin_m[:, None])
        box = [slice(max(0, int(each.min())), max(0, int(each.max()) + 2)) for each in (v / z, u / z)]
        pixels = (numbers[box[0], box[1]] if z.min() > 0.01 else numbers if z.max() > 0 else numbers[:0]).ravel()
        met, reach_m, normals = solid.meet(origin_m, rays[:, pixels])
        nearer = reach_m < depth_m[pixels[met]]
        pixels, normals = pixels[met][nearer], normals[:, nearer]
        depth_m[pixels], mottle[pixels] = reach_m[nearer], solid.mottle + 1e-3
        widths_px[pixels] = 2 * solid.radius_m / (reach_m[nearer] * pixel_rad) * (solid.shape == "rod")
        facing = -(normals * rays[:, pixels]).sum(axis=0)
        lit[pixels] = (0.3 + 0.2 * normals[2] + 0.45 * np.maximum(sun @ normals, 0) + 0.2 * facing)[
            :, None
        ] * solid.colour
    drawn = np.flatnonzero(mottle)
    x, y, z = (origin_m[:, None] + rays[:, drawn] * depth_m[drawn]).astype(np.float32)
    zoom = rng.uniform(1, 5)
    grain = filtered(terrain.grain, (x + 0.9 * z) * zoom, (y - z) * zoom, depth_m[drawn] * float(pixel_rad * zoom))
    linear = lit[drawn] * np.exp(grain * mottle[drawn, None] * rng.uniform(1, 2))
    picture.rgb.reshape(-1, 3)[drawn] = np.clip(linear, 0, 1) ** (1 / 2.2) * 255


def add_caustics(picture: Picture, view: View, rng: np.random.Generator) -> None:
    """Waves focus sunlight into a net of bright lines, too fine to see from afar."""
    depth_m = np.minimum(picture.depth_m.ravel(), 30)
    x, y, z = np.array(view.position_m, np.float32)[:, None] + view.rays(picture.depth_m.shape[::-1]) * depth_m
    per_m = rng.uniform(6, 16)
    x, y = (x + 0.3 * z) * per_m, (y + 0.2 * z) * per_m
    waves = np.sin(x + 1.3 * np.sin(0.7 * y)) + np.sin(1.1 * y + 1.2 * np.sin(0.6 * x)) + np.sin(0.5 * (x - y))
    gain = 1 + rng.uniform(0.2, 0.7) * (np.exp(-6 * waves**2) - 0.25) * np.exp(-depth_m * per_m / 70)
    picture.rgb[:] = np.clip(picture.rgb * gain.reshape(*picture.depth_m.shape, 1), 0, 255)
