"""Random changes to a picture that leave its depth true."""

import cv2
import numpy as np

from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage, size_of


def random_view(
    rgb: RgbImage, depth_m: np.ndarray, size: Size, rng: np.random.Generator, smallest: float = 0.65
) -> tuple[RgbImage, np.ndarray]:
    """Crop each axis on its own, since the camera squeezes any aspect ratio into the model's. Flip half the time."""
    rows, columns = rgb.shape[:2]
    if depth_m.shape[:2] != (rows, columns):
        depth_m = cv2.resize(depth_m.astype(np.float32), (columns, rows))
    share = rng.uniform(smallest, 1)
    shares = share * rng.uniform(0.85, 1.2, 2)
    if rng.uniform() < 0.4:  # as a wide camera's picture
        shares = np.array([rng.uniform(smallest**1.5, smallest**0.5), rng.uniform(0.9, 1.1)])
    height, width = (np.minimum(shares, 1) * (rows, columns)).astype(int).clip(1)
    top, left = rng.integers(rows - height + 1), rng.integers(columns - width + 1)
    window = np.s_[top : top + height, left : left + width]
    rgb = cv2.resize(rgb[window], size)
    depth_m = cv2.resize(depth_m[window].astype(np.float32), size, interpolation=cv2.INTER_NEAREST_EXACT)
    return (cv2.flip(rgb, 1), cv2.flip(depth_m, 1)) if rng.uniform() < 0.5 else (rgb, depth_m)


def random_roll(rgb: RgbImage, depth_m: np.ndarray, rng: np.random.Generator) -> tuple[RgbImage, np.ndarray]:
    """Turn about the middle, and zoom in by half as much as would hide the mirrored corners."""
    size, angle_deg = size_of(rgb), rng.uniform(-20, 20)
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle_deg, 1 + abs(angle_deg) / 100)
    return (
        cv2.warpAffine(rgb, turn, size, borderMode=cv2.BORDER_REFLECT),
        cv2.warpAffine(depth_m, turn, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT),
    )


def random_colours(rgb: RgbImage, rng: np.random.Generator) -> RgbImage:
    """Another camera's white balance, saturation, contrast, gamma and focus. One in ten is monochrome."""
    levels = np.arange(256, dtype=np.float32)[:, None] / 255
    means = np.array(cv2.mean(rgb)[:3]) / 255 + 0.02
    balance = rng.uniform() if rng.uniform() < 0.4 else 0
    contrast = np.exp(rng.normal(0.05, 0.25))
    curves = (levels - means) * contrast + means + balance * (means.mean() - means)
    curves = (curves * np.exp(rng.normal(0, 0.08, 3) + rng.normal(0, 0.15))).clip(0, 1) ** np.exp(rng.normal(0, 0.2))
    rgb = cv2.LUT(rgb, (curves * 255 + 0.5).astype(np.uint8, order="C")[:, None])
    saturation = 0 if rng.uniform() < 0.1 else rng.uniform(0.5, 1.3)
    rgb = cv2.transform(rgb, saturation * np.eye(3) + (1 - saturation) * np.array([[0.3, 0.59, 0.11]]))
    focus = rng.uniform()
    if focus < 0.4:
        blurred = cv2.GaussianBlur(rgb, (5, 5), rng.uniform(0.5, 1.2))
        rgb = blurred if focus < 0.15 else cv2.addWeighted(rgb, 1.8, blurred, -0.8, 0)
    return rgb
