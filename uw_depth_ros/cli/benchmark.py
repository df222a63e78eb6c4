"""uw-depth benchmark: the estimator's speed on this machine."""

import math
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.backends.model_file import probe_inputs
from uw_depth_ros.backends.onnx_runtime import open_session
from uw_depth_ros.cli.timing import time_side_by_side
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.cloud import organised_cloud
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.errors import InputError

_SIZES = {"VGA": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}


def run(options: Namespace) -> None:
    if not 0 < options.seconds < math.inf:
        raise InputError(f"--seconds must be above 0, not {options.seconds}")
    with DepthEstimator(options.model, options.backend, options.threads, options.precision) as estimator:
        cv2.setNumThreads(options.threads)
        picture = probe_inputs(estimator.model.input_shapes)["image"][0]
        frames = {name: cv2.resize(picture, size) for name, size in _SIZES.items()}
        actions: dict[str, Callable[[], object]] = {
            f"estimate, {name}": partial(estimator.estimate, frame) for name, frame in frames.items()
        }
        lens = Camera(1280, 720, 900, 900, 640, 360, (-0.25, 0.08, 0, 0, 0))
        actions["estimate, undistort and cloud, 720p"] = partial(_to_cloud, estimator, frames["720p"], lens)
        if options.reference:
            actions[options.reference.stem] = _reference(options.reference, options.threads)
        times_ms = time_side_by_side(actions, options.seconds)
        print(f"{estimator.model.path.stem} on {estimator.backend.status.name}, threads: {options.threads}")
    rows = [[name, *(f"{ms:.2f}" for ms in np.percentile(each, [50, 95]))] for name, each in times_ms.items()]
    print(markdown_table(("", "median ms", "p95 ms"), rows))
    if options.reference:
        ratio = np.median(times_ms[options.reference.stem]) / np.median(times_ms["estimate, 720p"])
        print(f"estimate at 720p is {ratio:.1f}x as fast as {options.reference.stem}")


def _to_cloud(estimator: DepthEstimator, rgb: np.ndarray, camera: Camera) -> np.ndarray:
    depth = estimator.estimate(rgb, camera)
    assert depth.camera
    return organised_cloud(depth.fine, depth.view, depth.camera)


def _reference(path: Path, threads: int) -> Callable[[], object]:
    session = open_session(path, threads)
    tensors = session.get_inputs()
    if not all(each.type == "tensor(float)" and all(isinstance(n, int) for n in each.shape) for each in tensors):
        raise InputError(f"{path}: a reference network needs float inputs of a fixed shape")
    rng = np.random.default_rng(0)
    return partial(session.run, None, {each.name: rng.standard_normal(each.shape, np.float32) for each in tensors})
