"""Frame-to-frame flicker of depth on a video, with and without the temporal filter."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from uw_depth_ros.core.camera import pixel_grid
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.stream import DepthStream


def flicker(depths: list[Depth]) -> float:
    """The mean change of log depth along Farneback's flow, which is not the flow that the filter uses."""
    greys = [cv2.cvtColor(depth.view, cv2.COLOR_RGB2GRAY) for depth in depths]
    grid = pixel_grid(greys[0].shape[::-1]).reshape(*greys[0].shape, 2).astype(np.float32)
    changes = []
    for index in range(1, len(depths)):
        flow = cv2.calcOpticalFlowFarneback(greys[index], greys[index - 1], None, 0.5, 3, 15, 3, 5, 1.2, 0)
        before = cv2.remap(depths[index - 1].fine, grid + flow, None, cv2.INTER_LINEAR, borderValue=np.nan)
        with np.errstate(invalid="ignore", divide="ignore"):
            change = np.abs(np.log(depths[index].fine / before))
        changes.append(change[np.isfinite(change)])
    return float(np.concatenate(changes).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    estimator = DepthEstimator(backend="onnxruntime")
    stream, raw, steady = DepthStream(estimator, Sensors()), [], []
    for frame in open_recording(parser.parse_args().video):
        raw.append(estimator.estimate(rgb := frame.read()))
        steady.append(stream.next(rgb, None, frame.moment, "", Rigging()))
    before, after = flicker(raw), flicker(steady)
    print(f"{len(raw)} frames: {before:.2%} from the network, {after:.2%} filtered, a ratio of {after / before:.2f}")
