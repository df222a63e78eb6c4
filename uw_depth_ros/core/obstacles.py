"""The nearest obstacle on each bearing, in a level band at the camera's height."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.cloud import rays
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.parameters import parameter
from uw_depth_ros.core.rigging import Pose
from uw_depth_ros.core.scale import NEAR_SIGMAS
from uw_depth_ros.core.visibility import textured

MIN_RANGE_M = 0.1
STEP_RAD = math.radians(2)
AHEAD_RAD = math.radians(20)
_MOST_BINS = 71
_VOUCHED_FROM_M = 1.5
"""Clear needs all of the band in sight from here outwards."""
_SEEN_TO_M = 3.0
"""Open water counts only if some surface shows this far away. In murk, a wall just out of sight looks the same."""
_HORIZON = math.tan(math.radians(3))
_SPECK_SHARE = 1 / 32
"""Of the picture's width. Marine snow is smaller than this in every direction; a rope is longer in one."""


@dataclass(frozen=True)
class ScanSettings:
    base_frame: str = parameter("base_link", "The frame of the scan and the range ahead.", live=True)
    scan_convention: str = parameter(
        "ros", "Which way angles turn, and how clear and unknown are written.", choices=("ros", "mavros"), live=True
    )
    scan_half_height_m: float = parameter(
        0.3, "Obstacles count up to this far above and below the camera.", limits=(0.05, 20), live=True
    )
    scan_max_range_m: float = parameter(10.0, "Nothing nearer than this is clear.", limits=(0.5, 100), live=True)


def scan(depth: Depth, pinhole: Camera, pose: Pose | None, camera_m: np.ndarray, settings: ScanSettings) -> np.ndarray:
    """Metres from the base frame, right to left about straight ahead. NaN is unknown, and +Inf clear."""
    count = min(2 * int(math.radians(pinhole.horizontal_fov_deg) / STEP_RAD / 2) + 1, _MOST_BINS)
    if pose is None or depth.blindness:
        return np.full(count, np.nan)
    to_level = (pose.base_to_level @ pose.optical_to_base).astype(np.float32)
    ahead, left, up = to_level @ rays(pinhole)[:, ::2, ::2].reshape(3, -1)
    near_m = _near_bound(depth)
    # A blank patch may be open water or a wall in murk. It counts only if the network takes it for foreground.
    detailed = textured(depth.view, depth.fine[::2, ::2].shape[::-1]).ravel() & np.isfinite(near_m)
    believed = detailed | (near_m < (np.median(near_m[detailed][::7]) if detailed.any() else 0))
    fine_m = depth.fine[::2, ::2].ravel()
    if np.count_nonzero(detailed & (fine_m > _SEEN_TO_M) & (fine_m < np.inf)) > 0.01 * detailed.size:
        believed |= near_m == np.inf

    def bins(forward: np.ndarray, leftward: np.ndarray) -> np.ndarray:
        """The first and the last of count + 2 bins take all that lies beyond the scan."""
        return (np.arctan2(leftward, forward) / STEP_RAD + (count / 2 + 1)).clip(0, count + 1).astype(int)

    def nearest_m(pixels: np.ndarray) -> np.ndarray:
        origin_m = pose.base_to_level @ camera_m
        x_m, y_m = (origin_m[axis] + ray[pixels] * near_m[pixels] for axis, ray in enumerate((ahead, left)))
        distances_m, found_m = np.hypot(x_m, y_m), np.full(count + 2, np.inf)
        np.minimum.at(found_m, bins(x_m, y_m), distances_m)
        return found_m[1:-1]

    def tally(among: np.ndarray, *kinds: np.ndarray) -> list[np.ndarray]:
        """How many of these pixels lie on each of the camera's bearings, and how many of them are of each kind."""
        bearings = bins(ahead[among], left[among])
        return [np.bincount(bearings, weights, count + 2)[1:-1] for weights in (None, *(kind[among] for kind in kinds))]

    level, surface, max_m = np.hypot(ahead, left), np.isfinite(near_m), settings.scan_max_range_m
    horizon = np.abs(up) < _HORIZON * level
    pixels, above, doubted, far = tally(horizon, up > 0, ~believed, believed & (near_m * level > max_m))
    in_band = np.abs(up * np.where(surface, near_m, 0)) <= settings.scan_half_height_m
    ranges_m = nearest_m(believed & surface & in_band)
    # Where the horizon is in doubt, only what stands plainly before the doubtful part is reported.
    known = (doubted <= 0.1 * pixels) | (ranges_m < 0.8 * nearest_m(horizon & surface & ~believed))
    if (empty := ranges_m > max_m).any():
        # To find nothing is not to see that the way is clear.
        band_pixels, hidden = tally(np.abs(up) * _VOUCHED_FROM_M < settings.scan_half_height_m * level, ~believed)
        known &= ~empty | ((far > 0.5 * pixels) & (hidden <= 0.1 * band_pixels))
        ranges_m[empty] = np.inf
    # Readers drop a range at or below the minimum, and the nearest obstacles must not vanish.
    return np.where(known & (above > 0) & (above < pixels), np.maximum(ranges_m, MIN_RANGE_M + 0.01), np.nan)


def range_ahead(ranges_m: np.ndarray) -> float:
    """The nearest obstacle in the middle of a scan. Clear only if all of that part is."""
    bearings = (np.arange(len(ranges_m)) - len(ranges_m) // 2) * STEP_RAD
    middle_m = ranges_m[np.abs(bearings) < (AHEAD_RAD + STEP_RAD) / 2]
    return float(middle_m[np.isfinite(middle_m)].min() if np.isfinite(middle_m).any() else middle_m.min())


def _near_bound(depth: Depth) -> np.ndarray:
    """For every second row and column, the least that the depth there may well be."""
    depth_m = _without_specks(np.fmin(depth.fine, np.float32("inf")))
    depth_m = cv2.erode(depth_m, np.ones((2, 2), np.uint8), anchor=(0, 0), borderType=cv2.BORDER_REPLICATE)[::2, ::2]
    depth_m[(depth.fine[::2, ::2] != np.inf) & (depth_m == np.inf)] = np.nan
    sigma = cv2.dilate(cv2.patchNaNs(depth.total_uncertainty, 0), np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2]
    return (depth_m * np.exp(-NEAR_SIGMAS * sigma)).ravel()


def _without_specks(depth_m: np.ndarray) -> np.ndarray:
    largest = round(_SPECK_SHARE * depth_m.shape[1])
    window = np.ones((largest | 1,) * 2, np.uint8)
    behind_m = cv2.morphologyEx(depth_m, cv2.MORPH_CLOSE, window, borderType=cv2.BORDER_REPLICATE)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((depth_m * 1.1 < behind_m).astype(np.uint8))
    specks = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) <= largest
    return np.where(specks[labels], behind_m, depth_m) if specks[1:].any() else depth_m
