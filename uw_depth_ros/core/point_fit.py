"""Scale and local shape from sparse points: a robust Gaussian process on the log of true over predicted depth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.scale import Declined, Measurement

FEWEST_POINTS = 3
_MOST_POINTS = 256
_CELLS = (16, 16)
_GRID = (48, 36)
_GRID_SHARES = ((pixel_grid(_GRID) + 0.5) / _GRID).astype(np.float32)
_LENGTHS = np.array([0.4, 0.4, 0.6], np.float32)
"""How far a correction reaches: as shares of the picture's width and height, and in log depth."""
_LOCAL, _TREND, _NOISE = 0.2, 0.3, 0.05
"""Standard deviations: of the local correction, of its slope in log depth, and of one point."""


@dataclass(frozen=True)
class PointFit:
    measurement: Measurement
    _places: np.ndarray
    _weights: np.ndarray
    _offset: float

    def shape(self, depth_m: np.ndarray) -> np.ndarray:
        """The log correction of each pixel, less the scale's. It also suits a frame a moment later."""
        correction = _kernel(_grid_places(depth_m)[0], self._places) @ self._weights - self._offset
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
    """The points that fall on a surface of this depth map, and its depth at each."""
    points = _inside(points, depth_m.shape[::-1])
    columns, rows = np.rint(points[:, :2]).astype(int).T
    known = np.isfinite(found_m := depth_m[rows, columns])
    return points[known], found_m[known]


def fit_points(depth_m: np.ndarray, points: np.ndarray) -> PointFit:
    """`points` has rows of column, row and true depth, on this depth map's pixels."""
    size = depth_m.shape[::-1]
    points, predicted_m = sampled(depth_m, points)
    if len(points) < FEWEST_POINTS:
        raise Declined(f"only {len(points)} points fall on known depth, and it takes {FEWEST_POINTS}")
    grid, middle = _grid_places(depth_m)
    predicted = np.log(predicted_m)
    places = np.column_stack([(points[:, :2] + 0.5) / size, predicted - middle]).astype(np.float32)
    places, residuals, counts = _thinned(places, np.log(points[:, 2]) - predicted)

    median = float(np.median(residuals))
    residuals = (residuals - median).astype(np.float32)
    covariance, noise = _kernel(places, places), _NOISE**2 / np.sqrt(counts)
    # Points far from the fit lose their say, judged first against the median and then ever more strictly.
    errors = residuals
    for tolerance in (0.3, 0.15, 0.1, 0.1):
        variances = (noise * (1 + (errors / tolerance) ** 2) ** 2).astype(np.float32)
        weights = cv2.solve(covariance + np.diag(variances), residuals[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0]
        errors = variances * weights
    offset = float(np.median(_kernel(grid[::11], places) @ weights))
    doubt = 0.15 / math.sqrt(len(places))
    return PointFit(Measurement(median + offset, 0.03 + doubt, 0.02 + doubt, "sparse_points"), places, weights, offset)


def _thinned(places: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of too many points, each cell of the picture keeps the one with the median residual."""
    if len(places) <= _MOST_POINTS:
        return places, residuals, np.ones(len(places))
    cells = (places[:, :2] * _CELLS).astype(int) @ (1, _CELLS[0])
    order = np.lexsort((residuals, cells))
    _, starts, counts = np.unique(cells[order], return_index=True, return_counts=True)
    kept = order[starts + counts // 2]
    return places[kept], residuals[kept], counts


def _grid_places(depth_m: np.ndarray) -> tuple[np.ndarray, float]:
    """A coarse grid's places, with log depth measured from the frame's median; and that median."""
    logs = np.log(cv2.resize(depth_m, _GRID, interpolation=cv2.INTER_NEAREST_EXACT)).ravel()
    known = np.isfinite(logs)
    middle = float(np.median(logs[known])) if known.any() else 0.0
    return np.column_stack([_GRID_SHARES, np.where(known, logs - middle, np.float32(0))]), middle


def _kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """An exponential kernel, a trend in log depth and a constant. Worked in place, since this is most of the time."""
    here, there = first / _LENGTHS, second / _LENGTHS
    kernel = here @ (-2 * there.T)
    kernel += np.square(here).sum(axis=1, keepdims=True)
    kernel += np.square(there).sum(axis=1)
    np.sqrt(np.abs(kernel, out=kernel), out=kernel)
    np.exp(np.subtract(2 * math.log(_LOCAL), kernel, out=kernel), out=kernel)
    kernel += (_TREND**2 * first[:, 2:]) * second[:, 2] + _LOCAL**2
    return kernel
