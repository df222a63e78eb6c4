"""replay_node: a video, folder or bag, played as a camera."""

import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from uw_depth_ros.core.calibration_file import read_calibration
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.frame import Frame
from uw_depth_ros.core.parameters import parameter
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.errors import InputError, one_line
from uw_depth_ros.ros.camera_input import info_topic
from uw_depth_ros.ros.conversions import image_message, info_message, jpeg_message
from uw_depth_ros.ros.depth_outputs import OUTPUT_QOS
from uw_depth_ros.ros.parameters import Parameters
from uw_depth_ros.ros.process import Finished, every, run_node

_STILLS_PERIOD_S = 0.1
_LONGEST_GAP_S = 2.0


@dataclass(frozen=True)
class ReplaySettings:
    path: str = parameter("", "The video, picture, folder or bag to play.")
    topic: str = parameter("", "The image topic, for a bag with several.")
    rate_hz: float = parameter(
        0.0, "Frames a second; 0 keeps the recording's pace, or 10 for pictures.", limits=(0, 1000)
    )
    loop: bool = parameter(True, "Start again at the end. Otherwise the node exits.")
    camera: str = parameter("", "A camera_calibration YAML file to publish as CameraInfo. A bag brings its own.")
    frame_id: str = parameter("camera_optical_frame", "The frame that the messages name.")


class ReplayNode(Node):
    """Like image_transport, it offers each frame both raw and compressed. It starts when someone subscribes."""

    def __init__(self) -> None:
        super().__init__("replay", automatically_declare_parameters_from_overrides=True)
        self._settings = settings = Parameters(self, ReplaySettings()).current
        if not settings.path:
            raise InputError("set the parameter path to a video, picture, folder or bag")
        cv2.setNumThreads(1)
        self._camera = read_calibration(Path(settings.camera).expanduser()) if settings.camera else None
        self._frames = self._readable_frames()
        self._next: tuple[Frame, RgbImage] | None = next(self._frames)
        self._due_s = 0.0
        compressed_topic = self.resolve_topic_name("image").removesuffix("/compressed") + "/compressed"
        self._raw = self.create_publisher(Image, compressed_topic.removesuffix("/compressed"), OUTPUT_QOS)
        self._compressed = self.create_publisher(CompressedImage, compressed_topic, OUTPUT_QOS)
        self._info = self.create_publisher(CameraInfo, info_topic(self), OUTPUT_QOS)
        every(self, 0.005, self._tick)

    def _tick(self) -> None:
        now_s = time.monotonic()
        if now_s < self._due_s:
            return
        if self._next is None:
            raise Finished
        if not (self._raw.get_subscription_count() or self._compressed.get_subscription_count()):
            return
        frame, rgb = self._next
        self._publish(frame, rgb)
        self._next = next(self._frames, None)
        # After the last frame, subscribers get a moment to take it.
        gap_s = self._gap_s(frame, self._next[0]) if self._next else 0.5
        self._due_s = max(self._due_s, now_s - min(gap_s, 0.02)) + gap_s

    def _publish(self, frame: Frame, rgb: RgbImage) -> None:
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.frame_id)
        if camera := self._camera or frame.camera:
            self._info.publish(info_message(camera, header))
        if self._raw.get_subscription_count():
            self._raw.publish(image_message(rgb, "rgb8", header))
        if self._compressed.get_subscription_count():
            self._compressed.publish(jpeg_message(rgb, 90, header))

    def _gap_s(self, frame: Frame, following: Frame) -> float:
        if self._settings.rate_hz:
            return 1 / self._settings.rate_hz
        gap_s = following.moment.arrival_s - frame.moment.arrival_s
        if gap_s <= 0:
            return _STILLS_PERIOD_S
        return min(gap_s, _LONGEST_GAP_S)

    def _readable_frames(self) -> Iterator[tuple[Frame, RgbImage]]:
        path = Path(self._settings.path).expanduser()
        while True:
            played, problem = False, InputError(f"{path}: no frames")
            for frame in open_recording(path, {"image": self._settings.topic}):
                try:
                    rgb = frame.read()
                except InputError as error:
                    problem = error
                    if played or frame.path != path:
                        self.get_logger().warning(f"skipped {one_line(error)}", throttle_duration_sec=5.0)
                    continue
                played = True
                yield frame, rgb
            if not played:
                raise problem
            if not self._settings.loop:
                return


def main() -> int:
    return run_node("replay_node", ReplayNode)


if __name__ == "__main__":
    sys.exit(main())
