"""From a camera's message to its depth, for the thread that publishes and the one that captures."""

import threading
from dataclasses import dataclass

import numpy as np
from rclpy.node import Node

from uw_depth_ros.backends.model_file import Model, probe_inputs
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.fusion import Seen
from uw_depth_ros.core.mask import Mask
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.stream import DepthStream
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.camera_input import CameraInput, ImageMessage, read_message
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.health import Health

_FROZEN_AFTER_FRAMES = 10


@dataclass(frozen=True)
class Arrival:
    message: ImageMessage
    moment: Moment


@dataclass(frozen=True)
class Processed:
    message: ImageMessage
    seen: Seen
    model: Model


class FrameProcessor:
    def __init__(
        self, node: Node, settings: DepthSettings, camera_input: CameraInput, sensors: Sensors, health: Health
    ) -> None:
        self._log, self._input, self._health = node.get_logger(), camera_input, health
        mask = Mask(settings.mask) if settings.mask else None
        estimator = DepthEstimator(settings.model, settings.backend, settings.threads, settings.precision)
        self.stream = DepthStream(estimator, sensors, mask)
        self.last: Processed | None = None
        self._lock = threading.Lock()
        self._repeats = 0

    def close(self) -> None:
        self.stream.estimator.close()

    def swap_model(self, settings: DepthSettings) -> None:
        """Between two frames. Depth never waits for an engine: the new model runs on the CPU until it has one."""
        backend = "onnxruntime" if settings.backend == "onnxruntime" else "auto"
        estimator = DepthEstimator(settings.model, backend, settings.threads, settings.precision)
        probe = estimator.estimate(probe_inputs(estimator.model.input_shapes)["image"][0])
        if not np.isfinite(probe.fine).any():
            estimator.close()
            raise InputError(f"{estimator.model.path}: this model gives no depth for a test picture")
        with self._lock:
            old = self.stream.swap(estimator)
        threading.Thread(target=old.close).start()
        self._log.info(f"switched to the model {estimator.model.path}")

    def process(self, arrival: Arrival, settings: DepthSettings) -> Processed:
        """The filters see each frame once and in order, so one that has been overtaken gives way to the newer."""
        with self._lock:
            if self.last is None or arrival.moment.arrival_s > self.last.seen.moment.arrival_s:
                model = self.stream.estimator.model
                rgb = read_message(arrival.message, model.size)
                frame_id = arrival.message.header.frame_id or settings.frame_id
                camera = self._camera_for(size_of(rgb), settings)
                depth = self.stream.next(rgb, camera, arrival.moment, frame_id, settings)
                self._watch(seen := Seen(depth, arrival.moment, frame_id))
                self.last = Processed(arrival.message, seen, model)
            return self.last

    def _camera_for(self, size: Size, settings: DepthSettings) -> Camera | None:
        try:
            return settings.lens(None if settings.horizontal_fov_deg else self._input.calibration(), size)
        except InputError as error:
            self._health.warn("lens", f"no clouds, since {error}: calibrate the camera, or pass horizontal_fov_deg")
            return None

    def _watch(self, seen: Seen) -> None:
        depth, before = seen.depth, self.last and self.last.seen.depth
        if (camera := depth.warp.camera) and camera != (before and before.warp.camera):
            # A driver's sample calibration looks plausible; a wrong field of view gives it away.
            text = f"the camera's horizontal field of view is {camera.horizontal_fov_deg:.1f} degrees"
            self._log.info(text, throttle_duration_sec=1.0)
            self._health.clear("lens")
        if not seen.frame_id:
            self._health.warn("frame_id", "the images name no frame, so nothing can place the clouds: pass frame_id")
        self._repeats = self._repeats + 1 if before and np.array_equal(depth.view, before.view) else 0
        if depth.blindness:
            self._health.warn("picture", f"the picture is {depth.blindness}, so depth is unknown")
        elif self._repeats >= _FROZEN_AFTER_FRAMES:
            self._health.warn("picture", "the picture does not change: the camera may be frozen")
