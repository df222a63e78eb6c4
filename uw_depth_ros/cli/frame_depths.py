"""The depth of recorded frames: each still picture on its own, and videos and bags as the node would have it."""

import sys
from argparse import Namespace
from contextlib import suppress

import numpy as np

from uw_depth_ros.core.calibration_file import read_calibration
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.frame import Frame, Take
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.parameters import read_parameters
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sparse_file import read_sparse, sparse_path
from uw_depth_ros.core.stream import DepthStream
from uw_depth_ros.errors import InputError


class FrameDepths:
    def __init__(self, estimator: DepthEstimator, options: Namespace) -> None:
        self._estimator, self._sparse = estimator, options.sparse
        self.rigging = rigging = read_parameters(options.params, Rigging()) if options.params else Rigging()
        self._calibration = read_calibration(options.camera) if options.camera else None
        self._mask = Mask(rigging.mask) if rigging.mask else None
        self._streaming: tuple[Take, DepthStream] | None = None
        self._told: set[str] = set()
        if options.range_topic and rigging.range_sensor == "none":
            raise InputError("--range-topic needs a --params file that sets range_sensor")
        topics = {
            "image": options.topic,
            "range": None if rigging.range_sensor == "none" else options.range_topic,
            "sparse_points": options.sparse_topic if options.sparse or options.sparse_topic else None,
            "tilt": rigging.tilt_topic or None,
            "imu": rigging.imu_topic or None,
        }
        self.topics = {role: topic for role, topic in topics.items() if topic is not None}

    def depth(self, frame: Frame, rgb: RgbImage) -> Depth:
        try:
            camera = self._camera_for(frame, size_of(rgb))
            if frame.take:
                return self._in_stream(frame, frame.take, rgb, camera)
            depth, points = self._estimator.estimate(rgb, camera, self._mask), self.sparse(frame, size_of(rgb))
            return depth if points is None or depth.blindness else depth.fitted_to(points)
        except InputError as error:
            raise InputError(f"{frame.path or frame.stem}: {error}") from error

    def sparse(self, frame: Frame, size: Size) -> np.ndarray | None:
        return read_sparse(sparse_path(frame.path), size) if self._sparse and frame.path else None

    def _in_stream(self, frame: Frame, take: Take, rgb: RgbImage, camera: Camera | None) -> Depth:
        if not self._streaming or self._streaming[0] is not take:
            self._streaming = take, DepthStream(self._estimator, take.sensors, self._mask)
        stream = self._streaming[1]
        depth = stream.next(rgb, camera, frame.moment, frame.frame_id, self.rigging)
        troubles = stream.troubles(self.rigging)
        if self._sparse and not take.sensors.sparse_points.last:
            troubles["sparse_points"] = "none so far, so the metres are the network's own"
        for sensor in troubles.keys() - self._told:
            print(f"{frame.stem}: {sensor}: {troubles[sensor]}", file=sys.stderr)
        self._told |= troubles.keys()
        return depth

    def _camera_for(self, frame: Frame, size: Size) -> Camera | None:
        if self._calibration:
            return self.rigging.lens(self._calibration, size)
        with suppress(InputError):  # as in the node, depth flows though a bag's calibration does not fit
            return self.rigging.lens(frame.camera, size)
        return None
