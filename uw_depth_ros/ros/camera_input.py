"""The camera's two topics, and what they mean: a picture, and the lens that it was taken through."""

from collections.abc import Callable
from typing import TypeAlias

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.camera_info import camera_from_info, info_topic_beside
from uw_depth_ros.core.compressed import Size, decode
from uw_depth_ros.core.encodings import RgbImage, raw_to_rgb
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.dds import LARGE_MESSAGES
from uw_depth_ros.ros.matched_subscription import MatchedSubscription

ImageMessage: TypeAlias = Image | CompressedImage


class CameraInput:
    def __init__(self, node: Node, transport: str, on_image: Callable[[ImageMessage], None]) -> None:
        self._node, self._transport = node, transport
        self._info: CameraInfo | None = None
        self._infos_since_image = 0
        self._on_image = on_image
        resolved = node.resolve_topic_name("image")
        if transport == "compressed":
            topic = resolved.removesuffix("/compressed") + "/compressed"
            self.image_topic = MatchedSubscription(node, CompressedImage, topic, self._receive_image).topic
        else:
            self.image_topic = MatchedSubscription(node, Image, "image", self._receive_image).topic
        self.info_topic = MatchedSubscription(node, CameraInfo, info_topic(node), self._receive_info).topic

    def calibration(self) -> Camera:
        """Never a guess: without one, the error says what is missing."""
        if self._info is None:
            raise InputError(f"no CameraInfo on {self.info_topic}")
        return camera_from_info(self._info)

    def why_silent(self) -> str:
        """The likeliest reason that no images arrive."""
        types = {each.topic_type for each in self._node.get_publishers_info_by_topic(self.image_topic)}
        only_compressed = not types and self._node.count_publishers(f"{self.image_topic}/compressed")
        if self._transport == "raw" and (only_compressed or "sensor_msgs/msg/CompressedImage" in types):
            return "the camera is compressed: pass image_transport:=compressed"
        if not types:
            return "nothing publishes it: check image_topic"
        if self._infos_since_image > 3:
            return (
                f"CameraInfo arrives, so DDS may be losing large messages: give the driver the profile {LARGE_MESSAGES}"
            )
        return f"its publisher ({', '.join(types)}) sends nothing that this node can read"

    def _receive_image(self, message: ImageMessage) -> None:
        self._infos_since_image = 0
        self._on_image(message)

    def _receive_info(self, info: CameraInfo) -> None:
        self._info = info
        self._infos_since_image += 1


def info_topic(node: Node) -> str:
    """Beside the resolved image topic, unless camera_info has a remapping of its own."""
    remapped = node.resolve_topic_name("camera_info") != node.resolve_topic_name("camera_info", only_expand=True)
    return "camera_info" if remapped else info_topic_beside(node.resolve_topic_name("image"))


def read_message(message: ImageMessage, model_size: Size | None = None) -> RgbImage:
    """For a model, a JPEG is decoded no larger than it needs."""
    if isinstance(message, Image):
        return raw_to_rgb(message)
    return decode(message.data.tobytes(), at_least=model_size and (model_size[0] * 3 // 2, model_size[1] * 3 // 2))
