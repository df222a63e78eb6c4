"""One cached warp from any camera to a virtual pinhole at the model's size, and back."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera, pixel_grid
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.resampling import resampled

_WIDEST = float(np.tan(np.radians(70)))
"""A pinhole cannot show a whole fisheye picture: it stops this far from the axis."""


class Warp:
    """Keeps the whole field of view at any aspect ratio, so the pinhole's fx and fy may differ."""

    def __init__(self, camera: Camera | None, image_size: Size, model_size: Size) -> None:
        self.camera = camera.for_image(image_size) if camera else None
        self.image_size, self._model_size = image_size, model_size
        # Sampling at twice the size and averaging is near an area filter's quality at a fraction of its time.
        self._sample_size = (2 * model_size[0], 2 * model_size[1])
        self._maps: tuple[np.ndarray, np.ndarray] | None = None
        self.unseen: np.ndarray | None = None
        """Where the pinhole looks past the edge of the real picture."""
        self.pinhole = self.camera.resized(model_size) if self.camera else None
        if self.camera and not self.camera.is_pinhole:
            self.pinhole = _enclosing_pinhole(self.camera, model_size)
            rays = self.pinhole.unproject(pixel_grid(model_size))
            pixels = self.camera.project(rays)
            inside = ((pixels >= -0.5) & (pixels <= np.subtract(image_size, 0.5))).all(axis=1)
            inside &= np.linalg.norm(rays, axis=1) <= self.camera.radial_curve()[0][-1]
            self.unseen = ~inside.reshape(model_size[::-1])
            sources = _enlarged(pixels.clip(-1, image_size), model_size, self._sample_size)
            self._maps = cv2.convertMaps(sources[..., 0], sources[..., 1], cv2.CV_16SC2)

    def to_pinhole(self, rgb: RgbImage) -> RgbImage:
        if self._maps:
            sampled = cv2.remap(rgb, *self._maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        elif self.image_size == self._model_size:
            return rgb.copy()
        else:
            sampled = cv2.resize(rgb, self._sample_size)
        return cv2.resize(sampled, self._model_size, interpolation=cv2.INTER_AREA)

    def to_model_points(self, points: np.ndarray) -> np.ndarray:
        """Rows that start with a column and a row of the real picture, on the pinhole's pixels."""
        if self.camera and self.pinhole and len(points):
            pixels = self.pinhole.project(self.camera.unproject(points[:, :2]))
        else:
            pixels = (points[:, :2] + 0.5) * np.divide(self._model_size, self.image_size) - 0.5
        return np.column_stack([pixels, points[:, 2:]])

    def to_image(self, depth_m: np.ndarray) -> np.ndarray:
        """Depth from the pinhole, on the real picture's own pixels."""
        return resampled(depth_m, self._to_image)

    def _to_image(self, depth_m: np.ndarray) -> np.ndarray:
        if self.unseen is None:
            return cv2.resize(depth_m, self.image_size)
        # Pixels at the picture's edge interpolate towards unseen ones, so those take a neighbour's depth.
        nearest_m = cv2.erode(np.where(np.isnan(depth_m), np.inf, depth_m), np.ones((5, 5), np.uint8))
        padded_m = np.where(self.unseen & np.isfinite(nearest_m), nearest_m, depth_m)
        sources, outside = self._back
        restored_m = cv2.remap(padded_m, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        restored_m[outside] = np.nan
        return restored_m

    @cached_property
    def _back(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.camera and self.pinhole
        grid_size = self._model_size
        grid, pixels = self.camera.resized(grid_size), pixel_grid(grid_size)
        rays = grid.unproject(pixels)
        sources = self.pinhole.project(rays)
        sources[np.linalg.norm(grid.project(rays) - pixels, axis=1) > 0.5] = -1e6
        sources = _enlarged(sources, grid_size, self.image_size)
        return sources, np.asarray(((sources < -1) | (sources > self._model_size)).any(axis=2))


@lru_cache(maxsize=4)
def warp_for(camera: Camera | None, image_size: Size, model_size: Size) -> Warp:
    return Warp(camera, image_size, model_size)


def _enclosing_pinhole(camera: Camera, size: Size) -> Camera:
    along, ends = np.linspace(0, 1, 65), np.repeat([0.0, 1.0], 65)
    edges = np.column_stack([np.tile(along, 2), ends])
    rays = camera.unproject(np.vstack([edges, edges[:, ::-1]]) * camera.size - 0.5).clip(-_WIDEST, _WIDEST)
    fx, fy = size / np.maximum(rays.max(axis=0) - rays.min(axis=0), 1e-6)
    cx, cy = -rays.min(axis=0) * (fx, fy) - 0.5
    return Camera(*size, float(fx), float(fy), float(cx), float(cy))


def _enlarged(points: np.ndarray, grid_size: Size, size: Size) -> np.ndarray:
    """A lens is smooth, so its map is worked out on a small grid and interpolated."""
    return cv2.resize(points.reshape(*grid_size[::-1], 2).astype(np.float32), size)
