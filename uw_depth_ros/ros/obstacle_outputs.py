"""The scan and the range ahead, as Nav2 or MAVROS reads them."""

import math

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import LaserScan, Range
from std_msgs.msg import Header

from uw_depth_ros.core.depth import Depth
from uw_depth_ros.core.obstacles import AHEAD_RAD, MIN_RANGE_M, STEP_RAD, range_ahead, scan
from uw_depth_ros.core.rigging import Pose
from uw_depth_ros.ros.depth_outputs import OUTPUT_QOS
from uw_depth_ros.ros.depth_settings import DepthSettings

_ONE_CM_MORE_M = 0.015
"""MAVROS cuts metres down to whole centimetres, which could lose exactly one."""


class ObstacleOutputs:
    def __init__(self, node: Node) -> None:
        self._scan = node.create_publisher(LaserScan, "~/scan", OUTPUT_QOS)
        self._ahead = node.create_publisher(Range, "~/range_ahead", OUTPUT_QOS)

    def wanted(self) -> bool:
        return bool(self._scan.get_subscription_count() or self._ahead.get_subscription_count())

    def publish(self, depth: Depth, pose: Pose | None, image_header: Header, settings: DepthSettings) -> None:
        if not (self.wanted() and depth.camera and settings.knows_pitch):
            return
        ranges_m, max_m = scan(depth, depth.camera, pose, settings.camera_m, settings), settings.scan_max_range_m
        ahead_m = range_ahead(ranges_m)
        if settings.scan_convention == "mavros":
            ranges_m = np.nan_to_num(ranges_m[::-1], nan=np.inf, posinf=max_m + _ONE_CM_MORE_M)
            # Its rangefinder plugin casts to an integer unchecked, and an autopilot ignores what is below the minimum.
            ahead_m = 0.0 if math.isnan(ahead_m) else min(ahead_m, max_m + _ONE_CM_MORE_M)
        header, edge_rad = Header(stamp=image_header.stamp, frame_id=settings.base_frame), len(ranges_m) // 2 * STEP_RAD
        angles = {"angle_min": -edge_rad, "angle_max": edge_rad, "angle_increment": STEP_RAD}
        self._scan.publish(
            LaserScan(header=header, range_min=MIN_RANGE_M, range_max=max_m, ranges=ranges_m.tolist(), **angles)
        )
        limits = {"min_range": MIN_RANGE_M, "max_range": max_m}
        self._ahead.publish(
            Range(header=header, radiation_type=Range.INFRARED, field_of_view=AHEAD_RAD, range=ahead_m, **limits)
        )
