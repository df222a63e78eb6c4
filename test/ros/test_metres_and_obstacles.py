import math

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Quaternion
from sensor_msgs.msg import BatteryState, Imu, LaserScan, Range
from std_msgs.msg import Float32, Float64, Header

from uw_depth_ros import Camera
from uw_depth_ros.core.cloud import organised_cloud
from uw_depth_ros.ros.conversions import cloud_message

from rig import floats, frame

LENS = {"horizontal_fov_deg": 75}


def test_a_range_gives_true_metres_and_a_lost_lock_is_named(rig, rgb):
    rig = rig(LENS | {"range_sensor": "forward"})
    rig.status(lambda status: "range: no messages" in status["message"], frame(rgb))
    rig.beside("range", Range(range=8.0, min_range=0.3, max_range=30.0))
    rig.until(frame(rgb), "fine/image", lambda image: floats(image)[96, 128] == pytest.approx(8, rel=0.12))
    locked = rig.status(lambda status: status["scale_source"] == "range", frame(rgb))
    rig.beside("range", Range(range=-1.0, min_range=0.3, max_range=30.0))
    lost = rig.status(lambda status: "no lock" in status["message"] and float(status["scale_age_s"]) > 3, frame(rgb))
    assert float(lost["scale_sigma"]) > float(locked["scale_sigma"])


def test_points_give_true_metres_but_not_from_another_frame(rig, rgb, estimator):
    rig, depth = rig(LENS), estimator.estimate(rgb, Camera.from_fov((640, 360), 75))
    cloud = organised_cloud(depth.fine * 0.4, depth.view, depth.camera, stride=16)
    rig.beside("sparse_points", cloud_message(cloud, Header(frame_id="map")))
    assert rig.status(lambda status: "frame 'map'" in status["message"], frame(rgb))["scale_source"] == "network"
    rig.beside("sparse_points", cloud_message(cloud, Header(frame_id="optical")))
    rig.until(frame(rgb), "fine/image", lambda image: np.allclose(floats(image), depth.fine * 0.4, rtol=0.02))


def test_clouds_take_a_stride_and_a_maximum_range(rig, rgb):
    (cloud,) = rig(LENS | {"cloud_stride": 4, "cloud_max_range_m": 3}).ask(frame(rgb), "fine/points")
    assert (cloud.height, cloud.width) == (48, 64)
    assert 2.8 < np.nanmax(np.linalg.norm(floats(cloud)[..., :3], axis=2)) <= 3.001


def test_a_pillar_on_the_left_is_on_the_left_in_both_conventions(rig, rgb):
    picture = rgb.copy()
    picture[:, 90:190] = cv2.resize(rgb[-90:, 200:250], (100, 360))
    rig = rig(LENS | {"scan_half_height_m": 0.05}, listen=False)
    rig.listen("scan", LaserScan)
    rig.listen("range_ahead", Range)
    rig.status(lambda status: "camera_pitch_deg" in status["message"], frame(picture))
    assert not rig.seen["scan"] + rig.seen["range_ahead"]
    assert rig.set("camera_pitch_deg", 10).successful
    for convention, left, unknown, unknown_ahead in (("ros", 1, math.nan, math.nan), ("mavros", -1, math.inf, 0)):
        assert rig.set("scan_convention", convention).successful
        (scan,) = rig.ask(frame(picture), "scan")
        assert (scan.header.frame_id, len(scan.ranges) <= 72) == ("base_link", True)
        assert scan.angle_min + (len(scan.ranges) - 1) * scan.angle_increment == pytest.approx(scan.angle_max)
        assert 15 < left * math.degrees(scan.angle_min + np.nanargmin(scan.ranges) * scan.angle_increment) < 32
        scan, ahead = rig.ask(frame(picture * 0), "scan", "range_ahead")
        np.testing.assert_equal([*scan.ranges, ahead.range], [unknown] * len(scan.ranges) + [unknown_ahead])


def test_tilt_and_attitude_are_followed_and_unknown_when_stale(rig, rgb):
    def known(scan):
        return not np.isnan(scan.ranges).all()

    rig, message = rig(LENS | {"tilt_topic": "tilt", "imu_topic": "imu"}, listen=False), frame(rgb)
    rig.listen("scan", LaserScan)
    rig.beside("tilt", Float32(data=45.0))
    rig.beside("imu", Imu(orientation=Quaternion(y=math.sin(math.radians(-22)), w=math.cos(math.radians(22)))))
    rig.until(message, "scan", known)  # nose up, so the horizon is in view
    rig.beside("imu", Imu(orientation=Quaternion(w=1.0)))
    rig.until(message, "scan", lambda scan: not known(scan))
    rig.beside("tilt", Float32(data=0.0))
    rig.until(message, "scan", known)
    rig.beside("tilt", None)
    rig.status(lambda status: "tilt: stale" in status["message"], message)
    assert not known(*rig.ask(message, "scan"))


def test_a_tilt_topic_of_another_type_is_named(rig, rgb):
    rig = rig({"tilt_topic": "tilt"})
    rig.beside("tilt", Float64(data=5.0))
    rig.status(lambda status: "Float64, and must be a Float32" in status["message"], frame(rgb))


def test_the_dvl_adapter_drops_an_altitude_that_is_repeated_without_lock(graph, namespace):
    # Any type with a header, a number and a flag serves, so the test needs no driver's package.
    fields = {"message_type": "sensor_msgs/msg/BatteryState", "altitude_field": "voltage", "valid_field": "present"}
    graph.start("dvl_range_node", fields, [f"__ns:={namespace}"])
    ranges, dvl = (
        graph.collect(Range, f"{namespace}/range"),
        graph.node.create_publisher(BatteryState, f"{namespace}/dvl", 10),
    )
    for lock, expected in ((True, 2.5), (False, math.nan)):
        for _ in range(200):
            dvl.publish(BatteryState(header=Header(frame_id=str(lock)), voltage=2.5, present=lock))
            graph.spin_for(0.05)
            if ranges and ranges[-1].header.frame_id == str(lock):
                break
        np.testing.assert_equal(ranges[-1].range, expected)
    missing = graph.start("dvl_range_node")
    assert (missing.process.wait(30), "source the DVL driver's workspace" in missing.log) == (1, True)
