"""A dataset's captures as the network sees them, with what the vehicle measured at each."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.capture_record import ORIGINAL, Observed
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.core.point_fit import FEWEST_POINTS, fit_points
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.core.scale import Declined
from uw_depth_ros.core.sounding import Sounding, measure_scale
from uw_depth_ros.core.warp import warp_for
from uw_depth_ros.errors import InputError, one_line


@dataclass(frozen=True)
class SiteFrame:
    view: RgbImage
    variants: list[RgbImage]
    """The same view in other water. A sonar's look is no camera's, and is left out."""
    pinhole: Camera | None
    sounding: Sounding | None
    points: np.ndarray
    """Rows of column, row and depth, on the view's pixels."""

    @property
    def is_measured(self) -> bool:
        return bool(self.sounding and self.pinhole) or len(self.points) >= FEWEST_POINTS

    def correction(self, depth_m: np.ndarray) -> np.ndarray | None:
        """What to add to this log depth, of the view's size, for it to agree with the measurements."""
        with suppress(Declined):
            fit = fit_points(depth_m, self.view, self.points)
            return fit.measurement.log_scale + fit.shape(depth_m, self.view)
        with suppress(Declined):
            if self.sounding:
                return np.full_like(depth_m, measure_scale(depth_m, self.pinhole, self.sounding).log_scale)
        return None

    def at_size(self, depth_m: np.ndarray) -> np.ndarray:
        return resized(depth_m, size_of(self.view))


def read_site(folder: Path, most: int, size: Size) -> list[SiteFrame]:
    """Evenly spaced captures, in order. A damaged one is named and left out."""
    captures, frames = list_captures(folder), []
    for index in tqdm(np.linspace(0, len(captures) - 1, min(most, len(captures))).round(), "captures", mininterval=2):
        try:
            frames.append(_read(captures[int(index)], size))
        except (InputError, OSError) as error:
            print(f"left out: {one_line(error)}", file=sys.stderr)
    if not frames:
        raise InputError(f"{folder}: holds no whole capture")
    return frames


def split(frames: Sequence[SiteFrame]) -> tuple[list[SiteFrame], list[SiteFrame]]:
    """Those to learn from, and those to score on: one stretch of the dive, since neighbours look alike."""
    measured = [index for index, frame in enumerate(frames) if frame.is_measured]
    if len(measured) < 10:
        return list(frames), []
    start, stop = measured[len(measured) * 2 // 5], measured[len(measured) * 3 // 5]
    return [*frames[:start], *frames[stop:]], list(frames[start:stop])


def _read(capture: Path, size: Size) -> SiteFrame:
    record, rgb = read_record(capture), read_rgb(capture / ORIGINAL)
    observed = Observed.from_record(record)
    warp = warp_for(observed.camera, size_of(rgb), size)
    waters = [each["file"] for each in record["variants"] if each["style"]][:2]
    points = warp.to_model_points(observed.points)
    variants = [warp.to_pinhole(read_rgb(capture / name)) for name in waters]
    return SiteFrame(warp.to_pinhole(rgb), variants, warp.pinhole, observed.sounding, points)
