"""Our conversions beside the libraries that users read the same messages with."""

import json
import subprocess
import sys

import numpy as np
import pytest
from std_msgs.msg import Header

from uw_depth_ros import Camera
from uw_depth_ros.core.cloud import organised_cloud
from uw_depth_ros.core.encodings import raw_to_rgb
from uw_depth_ros.core.sensor_messages import points_from
from uw_depth_ros.ros.conversions import cloud_message, image_message, jpeg_message

from encoded import BAYER, encoded
from rig import frame
from samples import ROOT

# Debian's cv_bridge is built for the system's Python and NumPy, so it runs in a process of its own.
BRIDGE = """
import json, sys, types, cv_bridge, numpy
bridge, results = cv_bridge.CvBridge(), []
for fields in json.load(sys.stdin):
    wanted, fields["data"] = fields.pop("wanted"), bytes.fromhex(fields["data"])
    read = bridge.imgmsg_to_cv2 if "step" in fields else bridge.compressed_imgmsg_to_cv2
    results.append(read(types.SimpleNamespace(**fields), wanted))
numpy.savez(sys.argv[1], *results)
"""


@pytest.fixture
def cv_bridge(tmp_path):
    pythons = (sys.executable, "/usr/bin/python3")
    found = [
        each for each in pythons if not subprocess.run([each, "-c", "import cv_bridge"], capture_output=True).returncode
    ]
    if not found:
        pytest.skip("needs cv_bridge: apt install python3-cv-bridge")

    def read(messages, wanted):
        names = ("height", "width", "step", "encoding", "is_bigendian")
        fields = [
            {name: getattr(each, name) for name in names if hasattr(each, name)}
            | {"data": bytes(each.data).hex(), "wanted": wanted}
            for each in messages
        ]
        subprocess.run([found[0], "-c", BRIDGE, tmp_path / "out.npz"], input=json.dumps(fields), text=True, check=True)
        return list(np.load(tmp_path / "out.npz").values())

    return read


def test_each_encoding_that_cv_bridge_knows_decodes_as_it_does_there(cv_bridge, rgb):
    names = [
        "rgb8",
        "bgr8",
        "rgba8",
        "bgra8",
        "rgb16",
        "bgr16",
        "rgba16",
        "bgra16",
        "mono8",
        "mono16",
        "yuv422",
        *BAYER,
    ]
    images = [encoded(rgb[::6, ::8], name, big_endian=big) for name in names for big in {False, name.endswith("16")}]
    for image, expected in zip(images, cv_bridge(images, "rgb8"), strict=True):
        assert np.abs(raw_to_rgb(image).astype(int) - expected).max() <= image.encoding.endswith("16"), image.encoding


def test_cv_bridge_reads_our_depth_and_our_preview(cv_bridge, rgb):
    depth_m = np.array([[1.5, np.inf, 3], [np.nan, 0.25, 9]], np.float32)
    np.testing.assert_equal(cv_bridge([image_message(depth_m, "32FC1", Header())], "passthrough"), [depth_m])
    for picture in cv_bridge([jpeg_message(rgb, 95, Header()), image_message(rgb, "rgb8", Header())], "rgb8"):
        assert np.abs(picture.astype(int) - rgb).mean() < 2


def test_sensor_msgs_py_reads_our_cloud_and_we_read_its(rgb):
    point_cloud2 = pytest.importorskip("sensor_msgs_py.point_cloud2", reason="needs a ROS 2 install")
    depth_m = np.array([[1.5, np.inf, 3], [np.nan, 0.25, 9]], np.float32)
    cloud = organised_cloud(depth_m, rgb[:2, :3], Camera.from_fov((3, 2), 80))
    points = point_cloud2.read_points(cloud_message(cloud, Header())).ravel()
    np.testing.assert_equal([points[name] for name in ("x", "y", "z", "rgb")], cloud.reshape(-1, 4).T)
    xyz_m = np.random.default_rng(0).uniform(-5, 5, (20, 3)).astype(np.float32)
    np.testing.assert_equal(points_from(point_cloud2.create_cloud_xyz32(Header(), xyz_m)).xyz_m, xyz_m)


def test_the_example_reads_a_running_node(rig, graph, namespace, rgb):
    for library in ("cv_bridge", "sensor_msgs_py"):
        pytest.importorskip(library, reason="needs a ROS 2 install")
    rig = rig({"horizontal_fov_deg": 75.0})
    example = graph.run(
        [sys.executable, ROOT / "examples/nearest_surface.py", "--ros-args", "-r", f"__ns:={namespace}"]
    )
    rig.until(
        frame(rgb),
        "fine/image",
        lambda _: graph.spin_for(0.1) or ("m away" in example.log and "0% unknown" in example.log),
    )
