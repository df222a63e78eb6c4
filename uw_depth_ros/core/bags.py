"""A camera's frames from a ROS 1 or ROS 2 bag, read without ROS, with the readings of the sensors beside it."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import Connection
from rosbags.rosbag1 import ReaderError as Bag1Error
from rosbags.rosbag2 import ReaderError as Bag2Error
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from uw_depth_ros.core.camera_info import camera_from_info, info_topic_beside
from uw_depth_ros.core.compressed import decode
from uw_depth_ros.core.encodings import RgbImage, raw_to_rgb
from uw_depth_ros.core.frame import Frame, Take, Topics
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.sensor_messages import stamp_ns
from uw_depth_ros.errors import InputError

_TYPES = {
    "image": ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    "range": ("sensor_msgs/msg/Range",),
    "sparse_points": ("sensor_msgs/msg/PointCloud2",),
    "tilt": ("std_msgs/msg/Float32", "std_msgs/msg/Float64"),
    "imu": ("sensor_msgs/msg/Imu",),
}
_INFO = "sensor_msgs/msg/CameraInfo"


def bag_frames(path: Path, topics: Topics) -> Iterator[Frame]:
    try:
        # Humble's bags hold no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            image_topic = _topic(path, bag.connections, "image", topics.get("image", ""))
            roles = {_topic(path, bag.connections, role, asked): role for role, asked in topics.items()}
            wanted = [
                each
                for each in bag.connections
                if each.topic in (image_topic, *roles)
                or (each.topic, each.msgtype) == (info_topic_beside(image_topic), _INFO)
            ]
            camera, index, take = None, 0, Take()
            for connection, time_ns, data in bag.messages(wanted):
                message: Any = bag.deserialize(data, connection.msgtype)
                stamp = stamp_ns(message.header) if hasattr(message, "header") else 0
                moment = Moment(stamp, time_ns / 1e9, (time_ns - stamp) / 1e9)
                if connection.msgtype == _INFO:
                    with suppress(InputError):  # an uncalibrated driver sends zeros; depth needs no lens
                        camera = camera_from_info(message)
                elif connection.topic == image_topic:
                    stem, read = f"{path.resolve().stem}_{index:06d}", partial(_read, message, f"{path}, frame {index}")
                    yield Frame(stem, read, take, moment, message.header.frame_id, camera)
                    index += 1
                else:
                    getattr(take.sensors, roles[connection.topic]).add(message, moment)
    except (AnyReaderError, Bag1Error, Bag2Error, SerdeError, sqlite3.Error, OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot read this bag: {error}") from error


def _read(message: Any, name: str) -> RgbImage:
    try:
        return raw_to_rgb(message) if hasattr(message, "encoding") else decode(message.data.tobytes())
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _topic(path: Path, connections: Sequence[Connection], role: str, asked: str) -> str:
    topics = sorted({each.topic for each in connections if each.msgtype in _TYPES[role] and each.msgcount})
    if not topics:
        raise InputError(f"{path}: this bag holds no {role} topic, of type {' or '.join(_TYPES[role])}")
    matches = [topic for topic in topics if not asked or topic.strip("/") == asked.strip("/")]
    if len(matches) != 1:
        raise InputError(f"{path}: set the topic to one of this bag's {role} topics: {', '.join(topics)}")
    return matches[0]
