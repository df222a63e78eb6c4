"""Depth as an organised, coloured point cloud in the camera's optical frame."""

from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.encodings import RgbImage

FIELDS = ("x", "y", "z", "rgb")


def organised_cloud(depth_m: np.ndarray, rgb: RgbImage, pinhole: Camera) -> np.ndarray:
    """Rows x columns x FIELDS of float32, the colour packed as PCL and rviz read it. No surface gives a NaN point."""
    across, down = _rays(pinhole)
    z = np.where(depth_m < np.inf, depth_m, np.float32("nan"))
    colour = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA)
    # Some readers convert the field as a float, and with 255 in its top byte half of all colours would be NaN.
    colour[..., 3] = 0
    return cv2.merge([across * z, down * z, z, colour.view(np.float32)[..., 0]])


def write_ply(path: Path, cloud: np.ndarray) -> None:
    points = cloud[np.isfinite(cloud[..., 2])]
    vertices = points.view(np.uint8)[:, [*range(12), 14, 13, 12]]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {colour}" for colour in ("red", "green", "blue")]
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + vertices.tobytes())


@lru_cache(maxsize=4)
def _rays(pinhole: Camera) -> np.ndarray:
    rays = pinhole.unproject(pixel_grid(pinhole.size))
    return rays.T.reshape(2, pinhole.height, pinhole.width).astype(np.float32, order="C")
