"""Scale and local shape from sparse points: a robust Gaussian process on the log of true over predicted depth."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.open_water import OPEN_TO_M
from uw_depth_ros.core.scale import Declined, Measurement

FEWEST_POINTS = 3
_MOST_POINTS = 256
_BLOCK = 128
_CELLS = (16, 16)
_GRID = (64, 48)
_GRID_SHARES = ((pixel_grid(_GRID) + 0.5) / _GRID).astype(np.float32)
# A place is six numbers: shares of the width and the height, log depth, brightness, redness and blueness.
_LENGTHS = np.array([0.5, 0.5, 0.6, 6, 3, 3], np.float32)
"""How far a local correction reaches in each."""
_TRENDS = np.array([0.15, 0.15, 0.35, 0.08, 0.12, 0.12], np.float32) ** 2
"""The variance of the whole frame's slope in each."""
_LOCAL, _NOISE = 0.2**2, 0.05**2
"""The variance of the local correction, and of one point."""
_TO_HUES = np.array([[1 / 3, 1, 0], [1 / 3, -1, -1], [1 / 3, 0, 1]], np.float32)


@dataclass(frozen=True)
class _Process:
    places: np.ndarray
    weights: np.ndarray

    def at(self, places: np.ndarray) -> np.ndarray:
        slopes = _TRENDS * (self.weights @ self.places)
        local = np.concatenate([block @ self.weights for block in _likeness(places, self.places)])
        return _LOCAL * (local + self.weights.sum()) + places @ slopes


@dataclass(frozen=True)
class PointFit:
    measurement: Measurement
    _process: _Process
    _offset: float

    def shape(self, depth_m: np.ndarray, view: RgbImage) -> np.ndarray:
        """The log correction of each pixel, less the scale's. It also suits a frame a moment later."""
        correction = self._process.at(_grid_places(depth_m, view)[0]) - self._offset
        return cv2.resize(correction.reshape(_GRID[::-1]), depth_m.shape[::-1])


def in_picture(xyz_m: np.ndarray, camera: Camera | None) -> np.ndarray:
    """Points of the optical frame as rows of column, row and depth."""
    if camera is None:
        raise Declined("the camera has no calibration")
    ahead_m = xyz_m[xyz_m[:, 2] > 0]
    slopes = ahead_m[:, :2] / ahead_m[:, 2:]
    if not camera.is_pinhole:  # beyond its reach, a lens model folds points back into the picture
        reached = np.linalg.norm(slopes, axis=1) < camera.radial_curve()[0][-1]
        ahead_m, slopes = ahead_m[reached], slopes[reached]
    return _inside(np.column_stack([camera.project(slopes) if len(slopes) else slopes, ahead_m[:, 2]]), camera.size)


def _inside(points: np.ndarray, size: Sequence[int]) -> np.ndarray:
    return points[((points[:, :2] > -0.5) & (points[:, :2] < np.subtract(size, 0.5))).all(axis=1)]


def sampled(depth_m: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points that fall on this depth map, and its depth at each."""
    points = _inside(points, depth_m.shape[::-1])
    columns, rows = np.rint(points[:, :2]).astype(int).T
    return points, depth_m[rows, columns]


def lie_in_open_water(depth_m: np.ndarray, points: np.ndarray) -> bool:
    """Whether more than a stray point or two show a surface where this depth map has none."""
    points, found_m = sampled(depth_m, points)
    return int(np.count_nonzero((found_m == np.inf) & (points[:, 2] < OPEN_TO_M))) >= FEWEST_POINTS


def fit_points(depth_m: np.ndarray, view: RgbImage, points: np.ndarray) -> PointFit:
    """`points` has rows of column, row and true depth, on this depth map's pixels."""
    points, predicted_m = sampled(depth_m, points)
    known = np.isfinite(predicted_m)
    points, predicted_m = points[known], predicted_m[known]
    if len(points) < FEWEST_POINTS:
        raise Declined(f"only {len(points)} points fall on known depth, and it takes {FEWEST_POINTS}")
    grid, middle = _grid_places(depth_m, view)
    shares, predicted = (points[:, :2] + 0.5) / depth_m.shape[::-1], np.log(predicted_m)
    colours = grid[(shares * _GRID).astype(int) @ (1, _GRID[0]), 3:]
    places = np.column_stack([shares, predicted - middle, colours]).astype(np.float32)
    places, residuals, counts = _thinned(places, np.log(points[:, 2]) - predicted)

    median = float(np.median(residuals))
    errors = residuals = (residuals - median).astype(np.float32)
    covariance = _LOCAL * (np.vstack(list(_likeness(places, places))) + 1) + (places * _TRENDS) @ places.T
    # Points far from the fit lose their say, judged first against the median and then ever more strictly.
    for tolerance in (0.3, 0.15, 0.1, 0.1):
        variances = (_NOISE / np.sqrt(counts) * (1 + (errors / tolerance) ** 2) ** 1.5).astype(np.float32)
        weights = cv2.solve(covariance + np.diag(variances), residuals[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0]
        errors = variances * weights
    process, doubt = _Process(places, weights), 0.15 / math.sqrt(len(places))
    offset = float(np.median(process.at(grid[::19])))
    return PointFit(Measurement(median + offset, 0.03 + doubt, 0.02 + doubt, "sparse_points"), process, offset)


def _thinned(places: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of too many points, each cell of the picture keeps the one with the median residual."""
    if len(places) <= _MOST_POINTS:
        return places, residuals, np.ones(len(places))
    cells = (places[:, :2] * _CELLS).astype(int) @ (1, _CELLS[0])
    order = np.lexsort((residuals, cells))
    _, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    kept = order[starts + counts // 2]
    return places[kept], residuals[kept], counts


def _grid_places(depth_m: np.ndarray, view: RgbImage) -> tuple[np.ndarray, float]:
    """A coarse grid's places, with log depth measured from the frame's mean; and that mean."""
    logs = np.log(cv2.resize(depth_m, _GRID, interpolation=cv2.INTER_NEAREST_EXACT)).ravel()
    known = np.isfinite(logs)
    middle = float(logs[known].mean()) if known.any() else 0.0
    hues = _TO_HUES.T @ np.log(cv2.resize(view, _GRID, interpolation=cv2.INTER_AREA) + np.float32(12)).reshape(-1, 3).T
    hues = (hues - hues.mean(axis=1, keepdims=True)) / (hues.std(axis=1, keepdims=True) + 0.02)
    return np.column_stack([_GRID_SHARES, np.where(known, logs - middle, np.float32(0)), hues.T]), middle


def _likeness(first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
    """exp(-distance) for every pair, in blocks of rows that stay in the cache and wake no BLAS threads."""
    here, there = first / _LENGTHS, second / _LENGTHS
    # One product gives the squared distances. The small addition keeps rounding from making one negative.
    here = np.column_stack([here, np.einsum("ij,ij->i", here, here), np.ones(len(here), np.float32)])
    there = np.vstack([-2 * there.T, np.ones(len(there), np.float32), np.einsum("ij,ij->i", there, there) + 3e-4])
    for start in range(0, len(here), _BLOCK):
        pairs = here[start : start + _BLOCK] @ there
        yield np.exp(np.negative(np.sqrt(pairs, out=pairs), out=pairs), out=pairs)
