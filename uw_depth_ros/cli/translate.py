"""uw-depth translate: pictures restyled as if through other water."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np

from uw_depth_ros.cli.batch import write_each_frame
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.frame import Frame
from uw_depth_ros.core.image_files import depth_for, depth_path, write_rgb
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.resampling import resized
from uw_depth_ros.core.translator import WATERS, Style, Translator
from uw_depth_ros.errors import InputError


def run(options: Namespace) -> int:
    style = Style(WATERS.index(options.water or "blue"), options.latent or 0.0)
    machine = (options.backend, options.threads, options.precision)
    folders = [path for path in options.inputs if path.is_dir()]
    originals = {
        each.resolve() for each in (*options.inputs, *(png for path in folders for png in path.rglob("*.png")))
    }
    with Translator(options.model, *machine) as translator, DepthEstimator(options.depth_model, *machine) as estimator:
        if not translator.takes_style and (options.water or options.latent is not None):
            raise InputError(f"{options.model} has one look, learned from two pictures: leave out --water and --latent")
        write = partial(_write, translator, estimator, style, originals)
        return write_each_frame(options.inputs, {"image": options.topic}, options.out, write)


def _write(
    translator: Translator, estimator: DepthEstimator, style: Style, originals: set[Path], frame: Frame, stem: Path
) -> None:
    path = Path(f"{stem}.png")
    if path.resolve() in originals:
        raise InputError(f"{path} is an input, and would be replaced: choose another --out")
    rgb = frame.read()
    depth_m = _depth(frame, rgb, estimator) if translator.takes_style else None
    if depth_m is not None and np.isnan(depth_m).all():
        raise InputError(f"{frame.path or frame.stem}: the picture shows nothing, so its depth is unknown")
    write_rgb(path, translator.translate(rgb, depth_m, style))


def _depth(frame: Frame, rgb: RgbImage, estimator: DepthEstimator) -> np.ndarray:
    """The picture's own depth file, with any gaps filled from an estimate at the same scale."""
    if not (frame.path and depth_path(frame.path).exists()):
        return estimator.estimate(rgb).fine
    depth_m = depth_for(frame.path, rgb)
    if not np.isnan(depth_m).any():
        return depth_m
    estimate_m = resized(estimator.estimate(rgb).fine, depth_m.shape[::-1])
    return np.where(np.isnan(depth_m), estimate_m * median_ratio(depth_m, estimate_m), depth_m)
