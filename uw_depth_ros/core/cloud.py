"""Depth as an organised, coloured point cloud in the camera's optical frame."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.encodings import RgbImage

FIELDS = ("x", "y", "z", "rgb")
_STEEPEST_SLOPE = 9.5
"""The tangent of 84 degrees, between a surface's normal and the line of sight."""


def organised_cloud(depth_m: np.ndarray, rgb: RgbImage, pinhole: Camera, stride: int = 1) -> np.ndarray:
    """Rows x columns x FIELDS of float32, the colour packed as PCL and rviz read it. No surface gives a NaN point."""
    across, down, _ = rays(pinhole)[:, ::stride, ::stride]
    depth_m, rgb = depth_m[::stride, ::stride], rgb[::stride, ::stride]
    z = np.where(depth_m < np.inf, depth_m, np.float32("nan"))
    colour = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)
    # Some readers convert the field as a float, and with 255 in its top byte half of all colours would be NaN.
    colour[..., 3] = 0
    return cv2.merge([across * z, down * z, z, colour.view(np.float32)[..., 0]])


def solid_depth(depth_m: np.ndarray, pinhole: Camera, max_range_m: float) -> np.ndarray:
    """Without the flying pixels that hang between a near surface and a far one, and without what is out of range.

    A pixel flies if depth falls on one side of it and rises on the other, both too steeply for any surface that
    the camera could see. The middle of a thin pole has nothing nearer beside it, and stays.
    """
    step = 1 + _STEEPEST_SLOPE / min(pinhole.fx, pinhole.fy)
    filled_m = np.fmin(depth_m, np.float32(1e6))
    nearest_m, farthest_m = cv2.erode(filled_m, None), cv2.dilate(filled_m, None)
    dropped = (filled_m > nearest_m * step) & (filled_m * step < farthest_m)
    if max_range_m:
        dropped |= filled_m * _ray_lengths(pinhole) > max_range_m
    return np.where(dropped, np.float32("nan"), depth_m)


def write_ply(path: Path, cloud: np.ndarray) -> None:
    points = cloud[np.isfinite(cloud[..., 2])]
    vertices = points.view(np.uint8)[:, [*range(12), 14, 13, 12]]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {colour}" for colour in ("red", "green", "blue")]
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + vertices.tobytes())


@lru_cache(maxsize=4)
def rays(pinhole: Camera) -> np.ndarray:
    """3 x rows x columns: each pixel's point at a depth of 1."""
    slopes = pinhole.unproject(pixel_grid(pinhole.size))
    return (
        np.vstack([slopes.T, np.ones(len(slopes))])
        .reshape(3, pinhole.height, pinhole.width)
        .astype(np.float32, order="C")
    )


@lru_cache(maxsize=4)
def _ray_lengths(pinhole: Camera) -> np.ndarray:
    return np.linalg.norm(rays(pinhole), axis=0)
