"""~/augment, and unattended captures. They run on a thread of their own, so that depth flows meanwhile."""

import ctypes
import json
from collections import deque
from collections.abc import Callable
from concurrent import futures

import cv2
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from uw_depth_ros.core.augmenter import Augmenter, Shot
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.errors import InputError, one_line
from uw_depth_ros.ros.camera_input import read_message
from uw_depth_ros.ros.conversions import image_message
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.frame_processor import Processed
from uw_depth_ros.ros.health import Health
from uw_depth_ros.ros.pacing import RateCap
from uw_depth_ros.ros.parameters import Parameters

_MOST_WAITING = 16
_Outcome = tuple[bool, str]


class CaptureService:
    def __init__(
        self,
        node: Node,
        settings: Parameters[DepthSettings],
        newest: Callable[[], Processed],
        sensors: Sensors,
        health: Health,
    ) -> None:
        """`newest` raises an InputError if there is no fresh frame."""
        self._settings, self._newest, self._sensors, self._health = settings, newest, sensors, health
        current = settings.current
        self._augmenter = Augmenter(current, current.backend, current.threads, current.precision)
        self._thread = futures.ThreadPoolExecutor(1, "capture")
        self._jobs: deque[tuple[futures.Future[_Outcome], Future]] = deque()
        self._period = RateCap()
        self.callers = 0
        self._finished = node.create_guard_condition(self._hand_back)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._preview = node.create_publisher(Image, "~/augment/preview", latched)
        # In the node's own group, a request that waits would hold up every image.
        node.create_service(Trigger, "~/augment", self._on_request, callback_group=ReentrantCallbackGroup())

    def close(self) -> None:
        """A capture that has begun is finished."""
        self._thread.shutdown(cancel_futures=True)
        self._augmenter.close()

    def on_frame(self) -> None:
        self._hand_back()  # Fast DDS can lose a guard condition's trigger
        period_s = self._settings.current.capture_period_s
        if period_s and not self._jobs and self._period.admits(1 / period_s):
            self._start(asked=False)

    async def _on_request(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if len(self._jobs) >= _MOST_WAITING:
            response.message = f"busy: {_MOST_WAITING} captures are waiting"
        else:
            self.callers += 1
            response.success, response.message = await self._start(asked=True)
            self.callers -= 1
        return response

    def _start(self, asked: bool) -> Future:
        job, answer = self._thread.submit(self._capture, asked), Future()
        self._jobs.append((job, answer))
        job.add_done_callback(lambda _: self._finished.trigger())
        # glibc would keep a capture's full-size pictures for ever, and with them the gaps that they leave.
        job.add_done_callback(lambda _: ctypes.CDLL(None).malloc_trim(0))
        return answer

    def _hand_back(self) -> None:
        """On the executor's thread, the only one from which every rclpy lets a Future be completed."""
        while self._jobs and self._jobs[0][0].done():
            job, answer = self._jobs.popleft()
            answer.set_result(job.result())

    def _capture(self, asked: bool) -> _Outcome:
        settings = self._settings.current
        try:
            frame = self._newest()
            if not asked and self._augmenter.repeats_a_capture(frame.seen.depth.view):
                self._health.count("captures_skipped")
                return False, "a near-duplicate"
            shot = Shot(read_message(frame.message), frame.seen, frame.model)
            capture = self._augmenter.capture(shot, self._sensors, settings, settings)
        except (InputError, cv2.error) as error:
            self._health.count("captures_failed")
            self._health.warn(
                "capture", f"no capture: {one_line(error)}", for_s=0 if asked else settings.capture_period_s
            )
            return False, one_line(error)
        self._health.count("captures")
        self._health.clear("capture")
        header = Header(stamp=frame.message.header.stamp, frame_id=frame.seen.frame_id)
        self._preview.publish(image_message(capture.preview, "rgb8", header))
        return True, json.dumps(capture.paths())
