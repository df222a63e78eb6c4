"""The seabed's plane among a frame's points, with rocks, fish and open water left out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uw_depth_ros.core.scale import Declined

_POINTS = 400
_TRIPLES = np.random.default_rng(0).uniform(size=(48, 3))
_ROUGHNESS = 0.12
"""A point belongs to a plane if it lies within this share of the camera's distance from it."""
_LEAST_SHARE = 0.4
_STEEPEST_COSINE = math.cos(math.radians(45))


@dataclass(frozen=True)
class Seabed:
    down: np.ndarray
    """The plane's unit normal, pointing at it from the camera."""
    points_m: np.ndarray
    """N x 3, from the nearer half of the view, where depth is best."""

    def heights_heard_m(self, half_angle_rad: float) -> np.ndarray:
        """The camera's height above the highest point of each of a dozen footprints, sorted."""
        heights_m = self.points_m @ self.down
        ground_m = self.points_m - heights_m[:, None] * self.down
        centres_m = ground_m[np.linspace(0, len(ground_m) - 1, 12).astype(int)]
        squared = (
            np.square(ground_m).sum(axis=1) + np.square(centres_m).sum(axis=1)[:, None] - 2 * centres_m @ ground_m.T
        )
        inside = squared <= (heights_m.mean() * math.tan(half_angle_rad)) ** 2 + 1e-9
        return np.sort(np.where(inside, heights_m, np.inf).min(axis=1))


def fit_seabed(points_m: np.ndarray, down: Sequence[float] | None) -> Seabed:
    """From 3 x N points. `down` is roughly where the seabed must lie."""
    if points_m.shape[1] < 100:
        raise Declined("too little of the depth is known")
    points = points_m[:, np.linspace(0, points_m.shape[1] - 1, _POINTS).astype(int)].T.astype(float)
    # A plane is the vector p with p . x = 1, so the residual is a share of the camera's distance.
    triples = points[(_TRIPLES * _POINTS).astype(int)] + 1e-6 * np.eye(3)
    planes = np.linalg.solve(triples, np.ones((len(triples), 3, 1)))[..., 0]
    support = np.maximum(0, 1 - ((planes @ points.T - 1) / _ROUGHNESS) ** 2).sum(axis=1) * _faces(planes, down)
    plane = planes[support.argmax()]
    for _ in range(3):
        weights = np.maximum(0, 1 - ((points @ plane - 1) / (2 * _ROUGHNESS)) ** 2) ** 2
        # Depth errs along the ray, so inverse depth is what is fitted.
        rays = points / points[:, 2:]
        plane = np.linalg.solve((rays.T * weights) @ rays + 1e-9 * np.eye(3), rays.T @ (weights / points[:, 2]))
    if (np.abs(points @ plane - 1) < _ROUGHNESS).mean() < _LEAST_SHARE or not _faces(plane, down):
        raise Declined("the beam is out of view, and the camera sees no flat seabed for it to meet")
    return Seabed(plane / np.linalg.norm(plane), points[np.sort(points[:, 2].argsort()[: _POINTS // 2])])


def _faces(planes: np.ndarray, down: Sequence[float] | None) -> np.ndarray:
    normals = planes / np.linalg.norm(planes, axis=-1, keepdims=True)
    if down is None:
        # With no pitch, a plane square to the camera may as well be a wall, so only one below it counts.
        return normals[..., 1] > 0.5
    return normals @ np.array(down) > _STEEPEST_COSINE
