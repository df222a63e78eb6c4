"""The topics of the sensors beside the camera."""

import time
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


def subscribed_sensors(node: Node, rigging: Rigging) -> Sensors:
    sensors = Sensors()

    def listen(sensor: Sensor, message_type: type, topic: str) -> None:
        try:
            # Best effort matches every publisher, and the next of these small messages soon replaces a lost one.
            node.create_subscription(
                message_type,
                topic,
                lambda message: sensor.add(message, moment_of(message, node)),
                qos_profile_sensor_data,
            )
        except InvalidTopicNameException as error:
            raise InputError(f"{topic!r} is not a valid topic name") from error

    if rigging.range_sensor != "none":
        listen(sensors.range, Range, "range")
    if rigging.tilt_topic:
        listen(sensors.tilt, Float32, rigging.tilt_topic)
    if rigging.imu_topic:
        listen(sensors.imu, Imu, rigging.imu_topic)
    MatchedSubscription(
        node, PointCloud2, "sparse_points", lambda cloud: sensors.sparse_points.add(cloud, moment_of(cloud, node))
    )
    return sensors
