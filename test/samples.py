"""Inputs that several test files build, and the one measure of 'the same depth'."""

import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from uw_depth_ros.core.cloud import rays
from uw_depth_ros.core.moment import Moment

ROOT = Path(__file__).parent.parent
SHIPPED_MODELS = sorted(path.stem for path in (ROOT / "uw_depth_ros/models").glob("*.onnx"))
CALIBRATION = """\
image_width: 640
image_height: 360
camera_name: bow
camera_matrix:
  rows: 3
  cols: 3
  data: [420., 0., 322., 0., 421., 178., 0., 0., 1.]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.22, 0.05, 1e-4, 0., 0.]
"""


def relative_difference(depth, reference):
    surface = np.isfinite(reference)
    return float(np.median(np.abs(depth[surface] / reference[surface] - 1)))


def write_video(path, pictures):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 20, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
    video.release()
    return path


def write_bag(path, pictures, topics=("/cam/image_raw",), focal=400.0, range_m=None):
    store = get_typestore(Stores.ROS2_HUMBLE)
    types = store.types
    with Writer(path, version=8) as bag:
        info_topic = bag.add_connection("/cam/camera_info", "sensor_msgs/msg/CameraInfo", typestore=store)
        image_topics = [bag.add_connection(topic, "sensor_msgs/msg/Image", typestore=store) for topic in topics]
        ping = bag.add_connection("/ping", "sensor_msgs/msg/Range", typestore=store) if range_m else None
        for index, picture in enumerate(pictures):
            height, width = picture.shape[:2]
            header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](index, 0), "cam")
            k = np.array([focal, 0, width / 2, 0, focal, height / 2, 0, 0, 1])
            roi = types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
            info = types[info_topic.msgtype](
                header, height, width, "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0, roi
            )
            bag.write(info_topic, index * 10**8, store.serialize_cdr(info, info_topic.msgtype))
            if ping:
                heard = types[ping.msgtype](header, 0, 0.1, 0.2, 50.0, range_m)
                bag.write(ping, index * 10**8, store.serialize_cdr(heard, ping.msgtype))
            for topic in image_topics:
                image = types[topic.msgtype](header, height, width, "rgb8", 0, 3 * width, picture.ravel())
                bag.write(topic, index * 10**8 + 1, store.serialize_cdr(image, topic.msgtype))
    return path


def wait_for(condition, timeout_s=30):
    deadline_s = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.01)


def echo(range_m, beam_rad=0.1):
    return SimpleNamespace(range=range_m, min_range=0.2, max_range=50.0, field_of_view=beam_rad)


def at(time_s):
    return Moment(round((100 + time_s) * 1e9), time_s)


def plane_depth(camera, normal, distance_m):
    """A plane's depth map, given its normal in the optical frame. Beyond its horizon lies open water."""
    facing = np.tensordot(np.float32(normal), rays(camera), 1)
    return np.where(facing > 0.01, distance_m / np.maximum(facing, 0.01), np.inf).astype(np.float32)
