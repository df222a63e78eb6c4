"""What one range reading says about a frame's scale. All vectors are in the camera's optical frame."""

import math
from dataclasses import dataclass, replace

import numpy as np

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.cloud import rays
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.open_water import OPEN_TO_M
from uw_depth_ros.core.scale import Declined, Measurement
from uw_depth_ros.core.seabed_plane import fit_seabed
from uw_depth_ros.core.visibility import textured

_SAMPLE = np.s_[2::4, 2::4]
_NARROWEST_RAD = math.radians(2)
_STEEPEST_RAD = math.radians(45)


class EchoFromOpenWater(Declined):
    """The sounder hears what the camera cannot see."""


@dataclass(frozen=True)
class Sounding:
    range_m: float
    half_angle_rad: float
    origin_m: tuple[float, ...]
    direction: tuple[float, ...] | None
    """None for an altimeter beside a camera of unknown pitch. Its beam is taken to meet the seabed squarely."""


def measure_scale(
    depth_m: np.ndarray,
    pinhole: Camera | None,
    sounding: Sounding,
    view: RgbImage | None = None,
    uncertainty: np.ndarray | None = None,
) -> Measurement:
    """A reading is no surer than the network is of the surface that it is compared with."""
    if pinhole is None:
        raise Declined("the camera has no calibration")
    directions, depths_m = rays(pinhole)[:, _SAMPLE[0], _SAMPLE[1]].reshape(3, -1), depth_m[_SAMPLE].ravel()
    sigmas = np.zeros_like(depths_m) if uncertainty is None else uncertainty[_SAMPLE].ravel()
    if sounding.direction and _in_view(
        np.add(sounding.origin_m, np.multiply(sounding.direction, sounding.range_m)), pinhole
    ):
        measurement, used = _by_footprint(directions, depths_m, sounding, view)
    else:
        used = np.isfinite(depths_m)
        measurement = _by_plane(directions.compress(used, axis=1) * depths_m[used], sounding)
    sigma = float(sigmas[used].mean())
    return replace(measurement, noise=max(measurement.noise, sigma / 2), bias=max(measurement.bias, sigma))


def _in_view(point_m: np.ndarray, pinhole: Camera) -> bool:
    x, y, z = point_m.tolist()
    return (
        z > 0
        and 0 < pinhole.fx * x / z + pinhole.cx < pinhole.width
        and 0 < pinhole.fy * y / z + pinhole.cy < pinhole.height
    )


def _by_footprint(
    directions: np.ndarray, depths_m: np.ndarray, sounding: Sounding, view: RgbImage | None
) -> tuple[Measurement, np.ndarray]:
    """A sounder hears the nearest surface in its cone, so the scale is the least at which none is nearer than that."""
    origin_m = np.array(sounding.origin_m, np.float32)
    # The depth at which each pixel's ray meets the sphere of that range about the sensor.
    squared, along = np.einsum("ij,ij->j", directions, directions), origin_m @ directions
    reach = along**2 + squared * (sounding.range_m**2 - origin_m @ origin_m)
    sphere_m = (along + np.sqrt(np.maximum(reach, 0))) / squared
    beam = np.array(sounding.direction, np.float32)
    cosine = (sphere_m * (beam @ directions) - beam @ origin_m) / sounding.range_m
    inside = (cosine >= math.cos(max(sounding.half_angle_rad, _NARROWEST_RAD))) & (reach > 0) & (sphere_m > 0)
    seen = inside & np.isfinite(depths_m)
    if sounding.range_m < OPEN_TO_M and np.count_nonzero(depths_m[inside] == np.inf) > 0.8 * np.count_nonzero(inside):
        raise EchoFromOpenWater("it comes from what looks like open water, which is now published as unknown")
    if not seen.any() or np.isnan(depths_m[inside]).mean() > 0.3:
        raise Declined("the depth in the beam's footprint is unknown")
    scales = sphere_m[seen] / depths_m[seen]
    rank = len(scales) * 19 // 20  # nearly the nearest, so that a speck does not count
    scale = float(np.partition(scales, rank)[rank])
    if scale > 1 and view is not None and not textured(view, size_of(view[_SAMPLE])).ravel()[inside].any():
        raise Declined("the beam's footprint is blank, and an echo from beyond silt would push everything away")
    # The network's depth flattens out in the distance, so a far footprint says less about the rest.
    surfaces_m = np.sort(depths_m[np.isfinite(depths_m)])
    far = max(0, math.log(sounding.range_m / scale / surfaces_m[len(surfaces_m) // 2]))
    # And it rounds off rocks, so the more that the nearest one stands out, the less sure its depth is.
    relief = math.log(scale / float(np.partition(scales, len(scales) // 2)[len(scales) // 2]))
    return Measurement(math.log(scale), 0.06 + 0.1 * far, 0.06 + 0.15 * far + 0.15 * relief, "range"), seen


def _by_plane(points_m: np.ndarray, sounding: Sounding) -> Measurement:
    seabed = fit_seabed(points_m, sounding.direction)
    down = seabed.down
    slant_rad = math.acos(min(1, down @ sounding.direction)) if sounding.direction else 0
    if slant_rad > _STEEPEST_RAD:
        raise Declined("the beam is out of view, and does not point at the surface that is in view")
    true_m = sounding.range_m * math.cos(max(0, slant_rad - sounding.half_angle_rad)) + down @ sounding.origin_m
    if true_m <= 0:
        raise Declined("it puts the camera under the seabed: check camera_z_m and range_z_m")
    # The ground below is out of view, and differs from the ground ahead as much as that differs from itself.
    heights_m = seabed.heights_heard_m(sounding.half_angle_rad)
    height_m = float(heights_m[len(heights_m) // 2])
    unevenness = float(heights_m[-2] - heights_m[1]) / height_m
    if height_m <= 0 or unevenness > 0.6:
        raise Declined("the beam is out of view, and the seabed is too uneven to tell what it meets")
    return Measurement(math.log(true_m / height_m), 0.06 + 0.2 * unevenness, 0.06 + 0.8 * unevenness, "range")
