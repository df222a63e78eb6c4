"""A real camera: its intrinsics and its lens, in the conventions of sensor_msgs/CameraInfo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from uw_depth_ros.core.compressed import Size
from uw_depth_ros.errors import InputError

_COEFFICIENTS = {"plumb_bob": (4, 5, 8), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_WIDEST_RAY = math.radians(80)
_WATER_INDEX = 1.335


@dataclass(frozen=True)
class Camera:
    """Pixel centres lie at whole coordinates."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    distortion_model: str = "plumb_bob"
    flat_port: bool = False
    """The other fields describe the camera in air, and it now looks into water through a thin flat port."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "distortion", tuple(map(float, self.distortion)))  # a list could not be a cache key
        numbers = (self.fx, self.fy, self.cx, self.cy, *self.distortion)
        if not (all(map(math.isfinite, numbers)) and min(self.fx, self.fy) > 0):
            raise InputError("the calibration's K is zero, or K or D is not finite")
        if min(self.width, self.height) < 1:
            raise InputError(f"the calibration is for a {self.width}x{self.height} image")
        if not self.distortion:
            return
        if self.distortion_model not in _COEFFICIENTS:
            raise InputError(f"unknown distortion model {self.distortion_model!r}: use {', '.join(_COEFFICIENTS)}")
        if len(self.distortion) not in _COEFFICIENTS[self.distortion_model]:
            raise InputError(f"{self.distortion_model} does not take {len(self.distortion)} distortion coefficients")

    @classmethod
    def from_fov(cls, size: Size, horizontal_fov_deg: float) -> "Camera":
        if not 1 <= horizontal_fov_deg <= 170:
            raise InputError(f"horizontal_fov_deg must lie between 1 and 170, not {horizontal_fov_deg}")
        width, height = size
        focal = width / 2 / math.tan(math.radians(horizontal_fov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @classmethod
    def from_matrix(cls, size: Size, k: Sequence[float], d: Sequence[float], distortion_model: str) -> "Camera":
        if len(k) != 9:
            raise InputError(f"the camera matrix has {len(k)} numbers, not 9")
        model = {"": "plumb_bob", "fisheye": "equidistant"}.get(distortion_model.lower(), distortion_model.lower())
        # A fisheye lens bends rays even when all its coefficients are zero.
        fisheye = model == "equidistant"
        distortion = tuple(map(float, d)) if any(d) else (0.0,) * 4 * fisheye
        if fisheye and not any(distortion[4:]):
            distortion = distortion[:4]
        return cls(*size, float(k[0]), float(k[4]), float(k[2]), float(k[5]), distortion, model)

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def is_pinhole(self) -> bool:
        return not (self.distortion or self.flat_port)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @property
    def horizontal_fov_deg(self) -> float:
        left, right = self.unproject(np.array([[-0.5, self.cy], [self.width - 0.5, self.cy]]))[:, 0]
        return math.degrees(math.atan(right) - math.atan(left))

    def cropped(self, left: int, top: int, size: Size) -> "Camera":
        return replace(self, width=size[0], height=size[1], cx=self.cx - left, cy=self.cy - top)

    def resized(self, size: Size) -> "Camera":
        """The same field of view on another grid of pixels."""
        across, down = size[0] / self.width, size[1] / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, width=size[0], height=size[1], fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    def for_image(self, size: Size) -> "Camera":
        """As `resized`, but another aspect ratio is refused: it means a crop that the calibration does not describe."""
        if abs(size[0] / size[1] * self.height / self.width - 1) > 0.01:
            raise InputError(
                f"the calibration is for {self.width}x{self.height}, "
                f"another aspect ratio than the {size[0]}x{size[1]} image"
            )
        return self.resized(size)

    def project(self, rays: np.ndarray) -> np.ndarray:
        """N x 2 rays (x/z, y/z) to N x 2 pixels."""
        return self._bend(rays) * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, pixels: np.ndarray) -> np.ndarray:
        """N x 2 pixels to N x 2 rays. A pixel beyond the lens model's reach gives the widest ray that it has."""
        target = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        if self.is_pinhole:
            return target
        # OpenCV's own inverse diverges in the corners of wide lenses. A table inverts the radial
        # part exactly, and a few corrections take up the small remainder.
        straight, bent = self.radial_curve()

        def straighten(points: np.ndarray) -> np.ndarray:
            radius = np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
            return points / radius * np.interp(radius, bent, straight)

        aim = target
        for _ in range(5):
            aim = aim + target - self._bend(straighten(aim))
        return straighten(aim)

    def radial_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Radii before and after the lens, as far out as the polynomial keeps rising: beyond, it folds back."""
        straight = np.tan(np.linspace(0, _WIDEST_RAY, 1000))
        rays = np.stack([straight, np.zeros_like(straight)], axis=1)
        bent = (self._bend(rays) - self._bend(-rays))[:, 0] / 2  # tangential terms are even, and cancel
        folds = np.flatnonzero(~(np.diff(bent) > 1e-9))
        end = folds[0] + 1 if folds.size else len(bent)
        return straight[:end], bent[:end]

    def _bend(self, rays: np.ndarray) -> np.ndarray:
        if self.flat_port:
            # Snell's law, in tangents. No light comes from beyond the critical angle, so rays stop short of it.
            squared = np.square(rays).sum(axis=1, keepdims=True)
            reached = np.minimum(squared, 0.98 / (_WATER_INDEX**2 - 1))
            rays = (
                rays
                * _WATER_INDEX
                * np.sqrt((reached + 1e-18) / (squared + 1e-18) / (1 - (_WATER_INDEX**2 - 1) * reached))
            )
        if not self.distortion:
            return rays
        coefficients = np.array(self.distortion)
        if self.distortion_model == "equidistant":
            return cv2.fisheye.distortPoints(rays[None], np.eye(3), coefficients).reshape(-1, 2)
        points = np.column_stack([rays, np.ones(len(rays))])
        return cv2.projectPoints(points, np.zeros(3), np.zeros(3), np.eye(3), coefficients)[0].reshape(-1, 2)


def pixel_grid(size: Size) -> np.ndarray:
    """Every pixel's (column, row), in reading order."""
    return np.stack(np.meshgrid(np.arange(size[0]), np.arange(size[1])), axis=-1).reshape(-1, 2).astype(float)
