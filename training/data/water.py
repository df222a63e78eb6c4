"""What water and a camera do to a scene: attenuation, backscatter, lamps, white balance and noise."""

from dataclasses import dataclass

import cv2
import numpy as np

from uw_depth_ros.core.encodings import RgbImage

_GAMMA = 2.2
_TO_LINEAR = ((np.arange(256) / 255) ** _GAMMA).astype(np.float32)
# Per channel: attenuation relative to the clearest channel, then the colour of the open water.
_BLUE = np.array([[3.5, 1.25, 1.0], [0.02, 0.20, 0.42]])
_GREEN = np.array([[2.2, 1.0, 1.5], [0.09, 0.34, 0.16]])


@dataclass(frozen=True)
class Water:
    attenuation_per_m: np.ndarray
    backscatter_per_m: float
    veil: np.ndarray
    """The colour of open water, in linear RGB."""
    daylight: np.ndarray
    """What is left of sunlight at the seabed."""
    lamp_share: float = 0.0
    white_balance: float = 0.0
    """0 keeps the water's cast; 1 makes the mean grey."""
    exposure: float = 0.2
    """The mean linear brightness that the camera aims for."""
    noise: float = 0.005

    @property
    def visibility_m(self) -> float:
        """The range at which 2% of a surface's contrast is left."""
        return 4 / float(self.attenuation_per_m.min())


def random_water(rng: np.random.Generator, typical_depth_m: float, greenness: float | None = None) -> Water:
    """Water from clear to turbid, drawn so that a scene at the typical depth can still be seen."""
    greenness = rng.uniform() if greenness is None else greenness
    spectrum, veil = _BLUE + greenness * (_GREEN - _BLUE)
    clearest_per_m = np.exp(rng.uniform(np.log(0.06), np.log(1.0))) / typical_depth_m
    return Water(
        attenuation_per_m=clearest_per_m * spectrum * rng.uniform(0.85, 1.15, 3),
        backscatter_per_m=clearest_per_m * rng.uniform(0.7, 1.3),
        veil=veil * np.exp(rng.normal(0, 0.25, 3)) * rng.uniform(0.3, 1.2),
        daylight=np.exp(-(spectrum - 1) * rng.uniform(0, 0.8)),
        lamp_share=rng.uniform(0.3, 1) if rng.uniform() < 0.25 else 0.0,
        white_balance=rng.uniform() if rng.uniform() < 0.6 else 0.0,
        exposure=np.exp(rng.uniform(np.log(0.07), np.log(0.33))),
        noise=rng.uniform(0, 0.015),
    )


def typical_depth(depth_m: np.ndarray) -> float:
    sample = depth_m[::4, ::4]
    surfaces = sample[np.isfinite(sample)]
    return float(np.median(surfaces)) if surfaces.size else 3.0


def submerge(rgb: RgbImage, depth_m: np.ndarray, water: Water, rng: np.random.Generator) -> RgbImage:
    """Photograph an in-air scene through water: I = J L exp(-a d) + B (1 - exp(-b d))."""
    typical_m = typical_depth(depth_m)
    range_m = np.nan_to_num(depth_m, nan=typical_m, posinf=1e3)
    # Colour planes first: NumPy broadcasts several times faster along the leading axis.
    scene = np.stack(cv2.split(cv2.LUT(rgb, _TO_LINEAR)))
    transmission = np.exp(-_planes(water.attenuation_per_m) * range_m)
    light = _planes(water.daylight) * (1 - water.lamp_share)
    if water.lamp_share:
        light = light + water.lamp_share * transmission * (typical_m / (range_m + 0.3 * typical_m)) ** 2 * 2
    veil = _planes(water.veil * (1 - 0.8 * water.lamp_share)) * (1 - np.exp(-float(water.backscatter_per_m) * range_m))
    return _develop(scene * light * transmission + veil, water, rng)


def _develop(radiance: np.ndarray, water: Water, rng: np.random.Generator) -> RgbImage:
    means = radiance.mean(axis=(1, 2)) + 1e-5
    gains = (means.mean() / means) ** water.white_balance
    gains *= water.exposure / (gains * means).mean()
    levels = (radiance * _planes(gains)) ** (1 / _GAMMA)
    levels += float(water.noise) * rng.standard_normal(radiance.shape[1:], np.float32)
    return cv2.merge(list(np.clip(levels * 255 + 0.5, 0, 255).astype(np.uint8)))


def _planes(per_channel: np.ndarray) -> np.ndarray:
    return per_channel.astype(np.float32)[:, None, None]
