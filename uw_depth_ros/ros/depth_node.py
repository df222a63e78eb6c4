"""depth_node: a camera's images in; depth images, clouds and a preview out."""

import sys
import time
from contextlib import ExitStack

import cv2
import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.estimator import Depth, DepthEstimator
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.camera_input import CameraInput, ImageMessage, read_message
from uw_depth_ros.ros.depth_outputs import DepthOutputs
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.health import Health
from uw_depth_ros.ros.log_bridge import LogBridge
from uw_depth_ros.ros.pacing import NewestWorker, RateCap
from uw_depth_ros.ros.parameters import Parameters
from uw_depth_ros.ros.process import every, run_node

_FROZEN_AFTER_FRAMES = 10


class DepthNode(Node):
    def __init__(self) -> None:
        self._resources = ExitStack()  # first, since rclpy also destroys a node that failed half way
        super().__init__("uw_depth", automatically_declare_parameters_from_overrides=True)
        self._settings = Parameters(self, DepthSettings())
        settings = self._settings.current
        cv2.setNumThreads(settings.threads)
        LogBridge(self)
        self._estimator = DepthEstimator(settings.model, settings.backend, settings.threads, settings.precision)
        self._resources.callback(self._estimator.close)
        self._health = Health(self)
        self._outputs = DepthOutputs(self)
        self._rate_cap = RateCap()
        self._last_depth: Depth | None = None
        self._last_camera: Camera | None = None
        self._repeats = 0
        self._input = CameraInput(self, settings.image_transport, self._on_image)
        every(self, 1.0, self._report)
        self.get_logger().info(f"reading {self._input.image_topic} with the model {self._estimator.model.path}")
        self._worker = NewestWorker(self._process)
        self._resources.callback(self._worker.close)

    def destroy_node(self) -> None:
        self._resources.close()
        super().destroy_node()

    def _on_image(self, message: ImageMessage) -> None:
        self._health.received()
        if not self._outputs.wanted() or not self._rate_cap.admits(self._settings.current.max_rate_hz):
            return
        if self._worker.offer((message, time.monotonic())):
            self._health.count("frames_dropped_busy")

    def _process(self, arrival: tuple[ImageMessage, float]) -> None:
        message, arrival_s = arrival
        try:
            rgb = read_message(message, self._estimator.model.size)
            depth = self._estimator.estimate(rgb, self._camera_for(rgb))
        except (InputError, cv2.error) as error:
            self._health.bad_frame(error)
            return
        self._outputs.publish(depth, self._header_for(message), self._settings.current)
        self._health.published(arrival_s)
        self._watch_picture(depth)

    def _camera_for(self, rgb: RgbImage) -> Camera | None:
        try:
            camera = self._input.camera(size_of(rgb), self._settings.current.horizontal_fov_deg)
        except InputError as error:
            self._health.warn("lens", f"no clouds, since {error}: calibrate the camera, or pass horizontal_fov_deg")
            camera = None
        if camera and camera != self._last_camera:
            # A driver's sample calibration looks plausible; a wrong field of view gives it away.
            text = f"the camera's horizontal field of view is {camera.horizontal_fov_deg:.1f} degrees"
            self.get_logger().info(text, throttle_duration_sec=1.0)
            self._health.clear("lens")
        self._last_camera = camera
        return camera

    def _header_for(self, message: ImageMessage) -> Header:
        frame_id = message.header.frame_id or self._settings.current.frame_id
        if not frame_id:
            self._health.warn("frame_id", "the images name no frame, so nothing can place the clouds: pass frame_id")
        return Header(stamp=message.header.stamp, frame_id=frame_id)

    def _watch_picture(self, depth: Depth) -> None:
        same = self._last_depth is not None and np.array_equal(depth.view, self._last_depth.view)
        self._repeats = self._repeats + 1 if same else 0
        self._last_depth = depth
        if depth.blindness:
            self._health.warn("picture", f"the picture is {depth.blindness}, so depth is unknown")
        elif self._repeats >= _FROZEN_AFTER_FRAMES:
            self._health.warn("picture", "the picture does not change: the camera may be frozen")

    def _report(self) -> None:
        if self._health.camera_is_silent:
            self._health.warn("camera", f"no images on {self._input.image_topic}: {self._input.why_silent()}")
        else:
            self._health.clear("camera")
        depth, camera, backend = self._last_depth, self._last_camera, self._estimator.backend.status
        if backend.degraded:
            self._health.show("backend", f"running on the CPU: {backend.detail}")
        facts = {
            "backend": backend.name,
            "backend_detail": backend.detail,
            "model": self._estimator.model.path.name,
            "scale_source": depth.scale_source if depth else "none",
            "horizontal_fov_deg": f"{camera.horizontal_fov_deg:.1f}" if camera else "unknown",
            "image_topic": self._input.image_topic,
        }
        self._health.report(facts, "running" if self._outputs.wanted() else "idle: no output has a subscriber")


def main() -> int:
    return run_node("depth_node", DepthNode)


if __name__ == "__main__":
    sys.exit(main())
