"""What the node publishes. Each message is built only if someone subscribes to it."""

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Header

from uw_depth_ros.core.cloud import organised_cloud, solid_depth
from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.preview import colour_depth
from uw_depth_ros.ros.conversions import cloud_message, image_message, info_message, jpeg_message
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.pacing import RateCap

# Reliable suits rviz and best-effort subscribers alike. A short history drops what a slow one has not taken.
OUTPUT_QOS = QoSProfile(depth=2)


class _Level:
    """The three topics of the coarse or the fine depth."""

    def __init__(self, node: Node, name: str) -> None:
        self._points = node.create_publisher(PointCloud2, f"~/{name}/points", OUTPUT_QOS)
        self._image = node.create_publisher(Image, f"~/{name}/image", OUTPUT_QOS)
        self._info = node.create_publisher(CameraInfo, f"~/{name}/camera_info", OUTPUT_QOS)
        self.publishers = (self._points, self._image, self._info)

    def publish(self, depth_m: np.ndarray, depth: Depth, header: Header, settings: DepthSettings) -> None:
        if depth.camera and self._points.get_subscription_count():
            solid_m = solid_depth(depth_m, depth.camera, settings.cloud_max_range_m)
            cloud = organised_cloud(solid_m, depth.view, depth.camera, settings.cloud_stride)
            self._points.publish(cloud_message(cloud, header))
        if self._image.get_subscription_count():
            self._image.publish(image_message(depth_m, "32FC1", header))
        if depth.camera and self._info.get_subscription_count():
            self._info.publish(info_message(depth.camera, header))


class DepthOutputs:
    def __init__(self, node: Node) -> None:
        self._fine, self._coarse = _Level(node, "fine"), _Level(node, "coarse")
        self._uncertainty = node.create_publisher(Image, "~/fine/uncertainty", OUTPUT_QOS)
        self._preview = node.create_publisher(CompressedImage, "~/preview/compressed", OUTPUT_QOS)
        self._preview_cap = RateCap()

    def wanted(self) -> bool:
        publishers = (*self._fine.publishers, *self._coarse.publishers, self._uncertainty, self._preview)
        return any(publisher.get_subscription_count() for publisher in publishers)

    def publish(self, depth: Depth, header: Header, settings: DepthSettings) -> None:
        self._fine.publish(depth.fine, depth, header, settings)
        if self._uncertainty.get_subscription_count():
            self._uncertainty.publish(image_message(depth.total_uncertainty, "32FC1", header))
        self._coarse.publish(depth.coarse, depth, header, settings)
        if self._preview.get_subscription_count() and self._preview_cap.admits(settings.preview_rate_hz):
            self._preview.publish(jpeg_message(colour_depth(depth.fine), settings.preview_quality, header))
