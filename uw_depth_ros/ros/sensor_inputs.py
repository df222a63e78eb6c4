"""The topics of the sensors beside the camera."""

import time
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu, PointCloud2, Range
from std_msgs.msg import Float32

from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensor_messages import stamp_ns
from uw_depth_ros.core.sensors import Sensor, Sensors
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.matched_subscription import MatchedSubscription


def moment_of(message: Any, node: Node) -> Moment:
    stamp = stamp_ns(message.header) if hasattr(message, "header") else 0
    return Moment(stamp, time.monotonic(), (node.get_clock().now().nanoseconds - stamp) / 1e9)


class SensorInputs:
    def __init__(self, node: Node, rigging: Rigging) -> None:
        self._node, self.sensors = node, Sensors()
        points = MatchedSubscription(node, PointCloud2, "sparse_points", partial(self._add, self.sensors.sparse_points))
        self._topics = {"sparse_points": (points.topic, PointCloud2)}
        ranged = "" if rigging.range_sensor == "none" else "range"
        for name, kind, topic in (
            ("range", Range, ranged),
            ("tilt", Float32, rigging.tilt_topic),
            ("imu", Imu, rigging.imu_topic),
        ):
            if topic:
                add = partial(self._add, getattr(self.sensors, name))
                try:
                    # Best effort matches every publisher, and the next small message soon replaces a lost one.
                    self._topics[name] = (
                        node.create_subscription(kind, topic, add, qos_profile_sensor_data).topic_name,
                        kind,
                    )
                except InvalidTopicNameException as error:
                    raise InputError(f"{topic!r} is not a valid topic name") from error

    def wrong_types(self) -> dict[str, str]:
        """DDS passes over a publisher of another type in silence."""
        return {
            name: f"{topic} is a {offer.topic_type}, and must be a {kind.__name__}"
            for name, (topic, kind) in self._topics.items()
            for offer in self._node.get_publishers_info_by_topic(topic)
            if not offer.topic_type.endswith(f"/{kind.__name__}")
        }

    def _add(self, sensor: Sensor, message: Any) -> None:
        sensor.add(message, moment_of(message, self._node))
