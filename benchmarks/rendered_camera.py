"""A camera driver for the benchmarks of the node, and a record of what comes back."""

import time
from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from training.data.dives import DIVE_FOV_DEG, dive
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.sensor_messages import stamp_ns
from uw_depth_ros.ros.conversions import image_message, info_message, jpeg_message
from uw_depth_ros.ros.private_graph import PrivateGraph

ENCODINGS = ("rgb8", "bayer_rggb8", "jpeg")


@cache
def _dive() -> list[RgbImage]:
    return [rgb for rgb, _ in dive(4, (640, 360))]


@cache
def pictures(size: Size) -> list[RgbImage]:
    """With noise, so that they are as costly to compress as a camera's."""
    noise = np.random.default_rng(0).standard_normal((size[1], size[0], 3), np.float32) * 2
    return [cv2.add(cv2.resize(rgb, size), noise, dtype=cv2.CV_8U) for rgb in _dive()]


@cache
def messages(size: Size, encoding: str) -> list[Image | CompressedImage]:
    header = Header(frame_id="camera")
    if encoding == "jpeg":
        return [jpeg_message(rgb, 90, header) for rgb in pictures(size)]
    rows, columns = np.indices(size[::-1], sparse=True)
    mosaic = np.s_[rows, columns, rows % 2 + columns % 2]
    return [image_message(rgb if encoding == "rgb8" else rgb[mosaic], encoding, header) for rgb in pictures(size)]


class RenderedCamera:
    def __init__(self, graph: PrivateGraph, encoding: str = "rgb8") -> None:
        self._graph, self._encoding, self._sent = graph, encoding, 0
        kind, topic = (CompressedImage, "/image/compressed") if encoding == "jpeg" else (Image, "/image")
        self._images = graph.node.create_publisher(kind, topic, 2)
        self._infos = graph.node.create_publisher(CameraInfo, "/camera_info", 2)

    def send(
        self, size: Size, rate_hz: float, seconds: float, before_each: Callable[[], None] | None = None
    ) -> list[int]:
        """Returns the frames' stamps."""
        frames, stamps = messages(size, self._encoding), []
        info, start_s = info_message(Camera.from_fov(size, DIVE_FOV_DEG), frames[0].header), time.monotonic()
        for index in range(max(1, round(seconds * rate_hz))):
            if before_each:
                before_each()
            self._sent += 1
            info.header.stamp = self._graph.node.get_clock().now().to_msg()
            stamps.append(stamp_ns(info.header))
            self._infos.publish(info)
            self._images.publish(frames[self._sent % len(frames)])
            self._graph.spin_for(max(1e-3, start_s + (index + 1) / rate_hz - time.monotonic()))
        return stamps


def latencies_ms(graph: PrivateGraph, kind: type, topic: str) -> dict[int, float]:
    """Fills, while the graph spins, with each message's age on arrival, by its stamp."""
    ages_ms: dict[int, float] = {}

    def note(message: Image) -> None:
        stamp = stamp_ns(message.header)
        ages_ms[stamp] = (time.time_ns() - stamp) / 1e6

    graph.node.create_subscription(kind, topic, note, 10)
    return ages_ms
