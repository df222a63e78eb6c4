"""uw-depth predict: depth files and previews."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import cv2

from uw_depth_ros.cli.batch import write_each_frame
from uw_depth_ros.cli.frame_depths import FrameDepths
from uw_depth_ros.core.compressed import encode_jpeg
from uw_depth_ros.core.encodings import size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.frame import Frame
from uw_depth_ros.core.image_files import DEPTH_SUFFIX, IMAGE_SUFFIXES, PREVIEW_SUFFIX, write_depth
from uw_depth_ros.core.preview import colour_depth
from uw_depth_ros.errors import InputError


def run(options: Namespace) -> int:
    with DepthEstimator(options.model, options.backend, options.threads, options.precision) as estimator:
        depths = FrameDepths(estimator, options)
        return write_each_frame(options.inputs, depths.topics, options.out, partial(_predict, depths))


def _predict(depths: FrameDepths, frame: Frame, stem: Path) -> None:
    _protect_true_depth(stem)
    rgb = frame.read()
    depth = depths.depth(frame, rgb)
    if depth.blindness:
        print(f"{frame.path or frame.stem}: the picture is {depth.blindness}, so its depth is unknown")
    depth_m = depth.fine_at_input_size()
    write_depth(Path(f"{stem}{DEPTH_SUFFIX}"), depth_m)
    # The depth holds no more detail than the model's size, so colouring it there loses nothing.
    preview = colour_depth(cv2.resize(depth_m, size_of(depth.view), interpolation=cv2.INTER_NEAREST))
    Path(f"{stem}{PREVIEW_SUFFIX}").write_bytes(encode_jpeg(cv2.resize(preview, size_of(rgb))))


def _protect_true_depth(stem: Path) -> None:
    """A depth file beside its picture may be a measurement, which an estimate must never replace."""
    depth = Path(f"{stem}{DEPTH_SUFFIX}")
    suffixes = (each for suffix in IMAGE_SUFFIXES for each in (suffix, suffix.upper()))
    if depth.exists() and any(Path(f"{stem}{suffix}").exists() for suffix in suffixes):
        raise InputError(f"{depth} lies beside its picture and may be measured depth: choose another --out")
