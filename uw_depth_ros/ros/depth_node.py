"""depth_node: a camera's images in; depth, clouds, obstacles and captures out."""

import sys
import time
from contextlib import ExitStack

import cv2
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from uw_depth_ros.core.scale import Scale
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.camera_input import CameraInput, ImageMessage
from uw_depth_ros.ros.capture_service import CaptureService
from uw_depth_ros.ros.depth_outputs import DepthOutputs
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.frame_processor import Arrival, FrameProcessor, Processed
from uw_depth_ros.ros.health import STALE_AFTER_S, Health
from uw_depth_ros.ros.log_bridge import LogBridge
from uw_depth_ros.ros.obstacle_outputs import ObstacleOutputs
from uw_depth_ros.ros.pacing import NewestWorker, RateCap
from uw_depth_ros.ros.parameters import Parameters
from uw_depth_ros.ros.process import every, run_node
from uw_depth_ros.ros.sensor_inputs import SensorInputs, moment_of


class DepthNode(Node):
    def __init__(self) -> None:
        self._resources = ExitStack()  # first, since rclpy also destroys a node that failed half way
        super().__init__("uw_depth", automatically_declare_parameters_from_overrides=True)
        self._settings = Parameters(self, DepthSettings())
        settings = self._settings.current
        cv2.setNumThreads(settings.threads)
        LogBridge(self)
        self._health = Health(self)
        self._input = CameraInput(self, settings.image_transport, self._on_image)
        self._sensors = SensorInputs(self, settings)
        self._frames = FrameProcessor(self, settings, self._input, self._sensors.sensors, self._health)
        self._resources.callback(self._frames.close)
        self._settings.when_set["model"] = self._frames.swap_model
        self._captures = CaptureService(self, self._settings, self._fresh_frame, self._sensors.sensors, self._health)
        self._resources.callback(self._captures.close)
        self._outputs, self._obstacles = DepthOutputs(self), ObstacleOutputs(self)
        self._rate_cap = RateCap()
        self._newest: Arrival | None = None
        self._published: Processed | None = None
        self._paused = False
        self.create_service(SetBool, "~/pause", self._on_pause)
        every(self, 1.0, self._report)
        model = self._frames.stream.estimator.model
        self.get_logger().info(f"reading {self._input.image_topic} with the model {model.path}")
        self._worker = NewestWorker(self._publish)
        self._resources.callback(self._worker.close)

    def destroy_node(self) -> None:
        self._resources.close()
        super().destroy_node()

    def owes_replies(self) -> bool:
        return self._captures.callers > 0

    def _on_image(self, message: ImageMessage) -> None:
        self._health.received()
        if self._paused:
            return
        self._newest = Arrival(message, moment_of(message, self))
        due = self._wanted() and self._rate_cap.admits(self._settings.current.max_rate_hz)
        if due and self._worker.offer(self._newest):
            self._health.count("frames_dropped_busy")
        self._captures.on_frame()

    def _publish(self, arrival: Arrival) -> None:
        settings = self._settings.current
        try:
            frame = self._frames.process(arrival, settings)
        except (InputError, cv2.error) as error:
            self._health.bad_frame(error)
            return
        if frame is self._published or self._paused:
            return
        seen, self._published = frame.seen, frame
        header = Header(stamp=frame.message.header.stamp, frame_id=seen.frame_id)
        self._obstacles.publish(seen.depth, self._sensors.sensors.pose(seen.moment, settings), header, settings)
        self._outputs.publish(seen.depth, header, settings)
        self._health.published(seen.moment.arrival_s)

    def _fresh_frame(self) -> Processed:
        if self._paused:
            raise InputError("the node is paused")
        if (newest := self._newest) is None:
            raise InputError(f"no frame has arrived on {self._input.image_topic}")
        if (age_s := time.monotonic() - newest.moment.arrival_s) > STALE_AFTER_S:
            raise InputError(f"the newest frame is stale: it came {age_s:.0f} s ago")
        return self._frames.process(newest, self._settings.current)

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._paused = request.data
        response.success, response.message = True, "paused" if request.data else "running"
        return response

    def _wanted(self) -> bool:
        return self._outputs.wanted() or self._obstacles.wanted()

    def _report(self) -> None:
        settings, stream, frame = self._settings.current, self._frames.stream, self._frames.last
        if self._health.camera_is_silent:
            self._health.warn("camera", f"no images on {self._input.image_topic}: {self._input.why_silent()}")
        else:
            self._health.clear("camera")
        if self._obstacles.wanted() and not settings.knows_pitch:
            self._health.warn("pitch", "no scan or range ahead without the pitch: pass camera_pitch_deg or tilt_topic")
        since_s = time.monotonic() - frame.seen.moment.arrival_s if frame else STALE_AFTER_S
        if since_s < STALE_AFTER_S and (troubles := stream.troubles(settings) | self._sensors.wrong_types()):
            self._health.warn("sensors", "; ".join(f"{sensor}: {trouble}" for sensor, trouble in troubles.items()))
        else:
            self._health.clear("sensors")
        if (backend := stream.estimator.backend.status).degraded:
            self._health.show("backend", f"running on the CPU: {backend.detail}")
        scale, camera = (
            (frame.seen.depth.scale, frame.seen.depth.warp.camera) if frame else (Scale(source="none"), None)
        )
        facts = {
            "backend": backend.name,
            "backend_detail": backend.detail,
            "model": stream.estimator.model.path.name,
            "scale_source": scale.source,
            "scale_factor": f"{scale.factor:.3f}",
            "scale_sigma": f"{scale.sigma:.3f}",
            "scale_age_s": f"{scale.age_s + since_s:.1f}",
            "horizontal_fov_deg": f"{camera.horizontal_fov_deg:.1f}" if camera else "unknown",
            "image_topic": self._input.image_topic,
        }
        state = "running" if self._wanted() else "idle: no output has a subscriber"
        self._health.report(facts, "paused" if self._paused else state)


def main() -> int:
    return run_node("depth_node", DepthNode, DepthNode.owes_replies)


if __name__ == "__main__":
    sys.exit(main())
