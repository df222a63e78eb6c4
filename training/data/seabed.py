"""Pictures of a procedural seabed with exact depth, for training, tests and the demo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from training.data.terrain import CELL_M, Terrain, random_terrain
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage

HORIZON_M = 30.0
_VIEWS_PER_TERRAIN = 8


@dataclass(frozen=True)
class View:
    """A pinhole camera above the seabed. The world's z is up, and positive pitch looks down."""

    position_m: tuple[float, float, float]
    yaw_deg: float
    pitch_deg: float
    roll_deg: float = 0.0
    horizontal_fov_deg: float = 75.0

    def rays(self, size: Size) -> np.ndarray:
        """3 x pixels, in the world's frame, scaled so that one unit along a ray is one metre of depth."""
        width, height = size
        focal = width / 2 / np.tan(np.radians(self.horizontal_fov_deg / 2))
        right, down = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height) - (height - 1) / 2)
        rays = np.stack([np.ones(right.size), -right.ravel() / focal, -down.ravel() / focal])
        for turn in np.diag(np.radians([self.roll_deg, self.pitch_deg, self.yaw_deg])):
            rays = cv2.Rodrigues(turn)[0] @ rays
        return rays.astype(np.float32)

    def depth_m(self, terrain: Terrain, size: Size) -> np.ndarray:
        return _trace(terrain.height_m, np.array(self.position_m, np.float32)[:, None], self.rays(size))


def render(terrain: Terrain, view: View, size: Size) -> tuple[RgbImage, np.ndarray]:
    """The scene as if in air, and its depth in metres: +Inf where a ray meets nothing."""
    origin, rays = np.array(view.position_m, np.float32)[:, None], view.rays(size)
    depth_m = _trace(terrain.height_m, origin, rays)
    reach_m = np.minimum(depth_m, HORIZON_M)
    x, y, z = origin + rays * reach_m
    pixel_m = reach_m * float(2 * np.tan(np.radians(view.horizontal_fov_deg / 2)) / size[0])
    # The grain slides with height, which hides the stretching of a top-down texture on steep faces.
    grain = filtered(terrain.grain, (x + z) * 5, (y - z) * 5, pixel_m * 5)
    linear = filtered(terrain.colour, x, y, pixel_m) * np.exp(grain)
    linear[np.isinf(depth_m)] = 0.5
    rgb = (np.clip(linear, 0, 1) ** (1 / 2.2) * 255).astype(np.uint8)
    return rgb.reshape(size[1], size[0], 3), depth_m.reshape(size[1], size[0])


def random_scenes(
    rng: np.random.Generator, count: int, size: Size, photos: Sequence[RgbImage] = (), lens: Camera | None = None
) -> Iterator[tuple[RgbImage, np.ndarray]]:
    """Level, tilted and straight-down views, not yet under water. Through any lens, or through this pinhole."""
    for index in range(count):
        if index % _VIEWS_PER_TERRAIN == 0:
            terrain = random_terrain(rng, photos)
        x, y = rng.uniform(0, 16, 2)
        altitude_m = np.exp(rng.uniform(np.log(0.4), np.log(3)))
        pitch_deg = rng.uniform(8, 50) if rng.uniform() < 0.7 else rng.uniform(50, 90)
        position_m = (x, y, highest_near(terrain, x, y) + altitude_m)
        view = View(position_m, rng.uniform(0, 360), pitch_deg, rng.normal(0, 6), rng.uniform(45, 90))
        yield render(terrain, *through(lens, view, size))


def through(lens: Camera | None, view: View, size: Size) -> tuple[View, Size]:
    """The view and the size of square pixels that show what this pinhole would, if there is one."""
    if lens is None:
        return view, size
    height = round(size[0] * lens.height / lens.fy * lens.fx / lens.width)
    return replace(view, horizontal_fov_deg=lens.horizontal_fov_deg), (size[0], height)


def highest_near(terrain: Terrain, x: float, y: float) -> float:
    east, north = np.meshgrid(*[np.linspace(-0.3, 0.3, 7)] * 2)
    return float(_sample(terrain.height_m, x + east.ravel(), y + north.ravel()).max())


def _trace(height_m: np.ndarray, origin: np.ndarray, rays: np.ndarray) -> np.ndarray:
    """March each ray until it is under the surface, then bisect its last step."""

    def clearance_m(directions: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        x, y, z = origin + directions * depth_m
        return z - _sample(height_m, x, y)

    above, below = np.zeros(rays.shape[1], np.float32), np.full(rays.shape[1], np.inf, np.float32)
    active, directions, reach_m = np.arange(rays.shape[1]), rays, above.copy()
    headroom_m = height_m.max() - origin[2, 0]
    while active.size:
        gap_m = clearance_m(directions, reach_m)
        hit = gap_m <= 0
        below[active[hit]] = reach_m[hit]
        going = ~hit & (reach_m < HORIZON_M) & ((directions[2] < 0) | (directions[2] * reach_m < headroom_m))
        active, directions, reach_m = active[going], directions.compress(going, axis=1), reach_m[going]
        above[active] = reach_m
        reach_m = reach_m + np.maximum(0.4 * gap_m[going], 0.01 + 0.015 * reach_m)

    met = np.isfinite(below)
    directions, near_m, far_m = rays.compress(met, axis=1), above[met], below[met]
    for _ in range(7):
        middle_m = (near_m + far_m) / 2
        under = clearance_m(directions, middle_m) <= 0
        near_m, far_m = np.where(under, near_m, middle_m), np.where(under, middle_m, far_m)
    below[met] = (near_m + far_m) / 2
    return below


def _sample(tile: np.ndarray, x_m: np.ndarray, y_m: np.ndarray, cell_m: float = CELL_M) -> np.ndarray:
    # cv2.remap takes at most 32767 points a row, so the list is folded into a rectangle.
    folded = np.zeros((2, (x_m.size // 1024 + 1) * 1024), np.float32)
    for row, metres in zip(folded, (x_m, y_m), strict=True):
        cells = metres / cell_m
        row[: x_m.size] = cells - np.floor(cells / len(tile)) * len(tile)
    columns, rows = folded.reshape(2, -1, 1024)
    values = cv2.remap(tile, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return values.reshape(-1, *tile.shape[2:])[: x_m.size]


def filtered(tile: np.ndarray, x_m: np.ndarray, y_m: np.ndarray, pixel_m: np.ndarray) -> np.ndarray:
    """Sample a texture from a pyramid, so that far ground blurs as through a lens and does not sparkle."""
    level = np.clip(np.log2(1.5 * pixel_m / CELL_M), 0, 4)
    total = np.zeros((x_m.size, tile.size // len(tile) ** 2), np.float32)
    for index in range(5):
        weight = np.maximum(1 - np.abs(level - index), 0)
        total += weight[:, None] * _sample(tile, x_m, y_m, CELL_M * 2**index).reshape(total.shape)
        tile = cv2.pyrDown(tile)
    return total
