"""A camera's frames from a ROS 1 or ROS 2 bag, read without ROS."""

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
from uw_depth_ros.core.frame import Frame
from uw_depth_ros.errors import InputError

_RAW, _COMPRESSED, _INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))


def bag_frames(path: Path, topic: str = "") -> Iterator[Frame]:
    try:
        # Humble's bags hold no message definitions.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as bag:
            topic = _image_topic(path, bag.connections, topic)
            wanted = [
                each
                for each in bag.connections
                if each.topic == topic or (each.topic == info_topic_beside(topic) and each.msgtype == _INFO)
            ]
            camera, index = None, 0
            for connection, time_ns, data in bag.messages(wanted):
                message = bag.deserialize(data, connection.msgtype)
                if connection.msgtype == _INFO:
                    with suppress(InputError):  # an uncalibrated driver sends zeros; depth needs no lens
                        camera = camera_from_info(message)
                    continue
                read = partial(_read, message, f"{path}, frame {index}")
                yield Frame(f"{path.resolve().stem}_{index:06d}", read, time_ns / 1e9, camera)
                index += 1
    except (AnyReaderError, Bag1Error, Bag2Error, SerdeError, sqlite3.Error, OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot read this bag: {error}") from error


def _read(message: Any, name: str) -> RgbImage:
    try:
        return raw_to_rgb(message) if hasattr(message, "encoding") else decode(message.data.tobytes())
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _image_topic(path: Path, connections: Sequence[Connection], asked: str) -> str:
    topics = sorted({each.topic for each in connections if each.msgtype in (_RAW, _COMPRESSED) and each.msgcount})
    if not topics:
        raise InputError(f"{path}: this bag holds no images")
    matches = [topic for topic in topics if not asked or topic.strip("/") == asked.strip("/")]
    if len(matches) != 1:
        raise InputError(f"{path}: set the topic to one of this bag's image topics: {', '.join(topics)}")
    return matches[0]
