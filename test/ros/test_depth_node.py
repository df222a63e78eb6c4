import signal

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header

from uw_depth_ros import Camera, DepthEstimator
from uw_depth_ros.core.compressed import decode
from uw_depth_ros.ros.conversions import info_message, jpeg_message

from rig import floats, frame
from samples import relative_difference

CAMERA = Camera(640, 360, 400, 410, 330, 170)


def test_a_frame_gives_every_output_with_its_stamp_and_frame(rig, estimator, rgb):
    rig = rig()
    rig.info = info_message(CAMERA, Header())
    expected = estimator.estimate(rgb, CAMERA)
    for level in ("coarse", "fine"):
        image, info, cloud = rig.ask(frame(rgb), *(f"{level}/{name}" for name in ("image", "camera_info", "points")))
        assert {each.header.frame_id for each in (image, info, cloud)} == {"optical"}
        assert (image.encoding, image.step) == ("32FC1", 4 * image.width)
        np.testing.assert_allclose(floats(image), getattr(expected, level), rtol=1e-5)
        assert (info.width, info.height, info.k[0], any(info.d)) == (image.width, image.height, 160, False)
        assert [(each.name, each.offset) for each in cloud.fields] == [("x", 0), ("y", 4), ("z", 8), ("rgb", 12)]
        assert not cloud.is_dense
        u, v, z = info.k.reshape(3, 3) @ floats(cloud)[150, 40, :3]
        assert (u / z, v / z, z) == pytest.approx((40, 150, floats(image)[150, 40]), abs=1e-3)
    rig.listen("fine/uncertainty", Image)
    np.testing.assert_allclose(floats(*rig.ask(frame(rgb), "fine/uncertainty")), expected.total_uncertainty, rtol=1e-5)
    (preview,) = rig.ask(frame(rgb), "preview/compressed")
    assert decode(preview.data.tobytes()).shape == (192, 256, 3)
    assert len(preview.data) < 10_000
    moving = [frame(rgb[::-1]), frame(rgb)]
    status = rig.status(lambda status: status["message"] == "running" and float(status["rate_hz"]), moving)
    assert (status["backend"], status["scale_source"], status["frames_dropped_bad"]) == ("onnxruntime", "network", "0")
    assert float(status["latency_ms"]) > 0


def test_the_papers_model_runs_in_the_node_unchanged(rig, rgb):
    (image,) = rig({"model": "paper"}).ask(frame(rgb), "fine/image")
    np.testing.assert_allclose(floats(image), DepthEstimator("paper", "onnxruntime").estimate(rgb).fine, rtol=1e-5)


def test_best_effort_peers_and_a_calibration_latched_earlier_all_match(rig, graph, namespace, rgb):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    graph.node.create_publisher(CameraInfo, f"{namespace}/lens", latched).publish(info_message(CAMERA, Header()))
    rig = rig(qos=qos_profile_sensor_data, remaps=["camera_info:=lens"], listen=False)
    rig.seen["points"] = graph.collect(PointCloud2, f"{namespace}/uw_depth/fine/points", qos_profile_sensor_data)
    assert np.isfinite(floats(*rig.ask(frame(rgb), "points"))).mean() > 0.8


def test_a_large_jpeg_gives_the_same_depth(rig, estimator, rgb):
    (image,) = rig(transport="compressed").ask(jpeg_message(cv2.resize(rgb, (1920, 1080)), 95, Header()), "fine/image")
    assert relative_difference(floats(image), estimator.estimate(rgb).fine) < 0.05


def test_a_bad_frame_is_counted_and_the_next_one_works(rig, rgb):
    rig = rig({"horizontal_fov_deg": 80})
    status = rig.status(lambda status: int(status["frames_dropped_bad"]) >= 3, frame(rgb, "rgb9"))
    assert status["level"] == DiagnosticStatus.WARN
    assert "unknown encoding 'rgb9'" in status["message"]
    assert rig.node.log.count("unknown encoding") == 1
    assert np.isfinite(floats(*rig.ask(frame(rgb[:200, :300]), "fine/points"))).mean() > 0.8


def test_no_lens_is_ever_guessed(rig, rgb):
    rig = rig()
    rig.ask(frame(rgb), "fine/image")
    rig.status(lambda status: "horizontal_fov_deg" in status["message"], frame(rgb))
    rig.info = CameraInfo(width=640, height=360)
    rig.status(lambda status: "K is zero" in status["message"], frame(rgb))
    rig.info = info_message(Camera(640, 480, 400, 400, 320, 240), Header())
    rig.status(lambda status: "aspect ratio" in status["message"], frame(rgb))
    assert not rig.seen["fine/points"] + rig.seen["fine/camera_info"]
    assert rig.set("horizontal_fov_deg", 90).successful
    assert rig.ask(frame(rgb), "fine/camera_info")[0].k[0] == pytest.approx(128)


def test_diagnostics_go_stale_and_recover_on_paused_simulated_time(rig, rgb):
    rig = rig({"use_sim_time": True, "frame_id": "bow", "horizontal_fov_deg": 70.0})
    assert "no images on" in rig.status(lambda status: status["level"] == DiagnosticStatus.STALE)["message"]
    assert rig.ask(frame(rgb, frame_id=""), "fine/image")[0].header.frame_id == "bow"
    assert rig.status(lambda status: "frozen" in status["message"], frame(rgb))["level"] == DiagnosticStatus.WARN


def test_with_no_subscriber_nothing_is_computed(rig, rgb):
    status = rig(listen=False).status(lambda status: int(status["frames_received"]) > 2, frame(rgb))
    assert (status["frames_published"], status["message"][:4]) == ("0", "idle")


def test_a_flood_of_frames_ends_with_the_newest(rig, graph, rgb):
    rig = rig()
    message = frame(rgb)
    rig.ask(message, "fine/image")
    for _ in range(100):
        rig.send(message)
    assert graph.spin_until(lambda: rig.seen["fine/image"][-1].header.stamp == message.header.stamp)
    assert len(rig.seen["fine/image"]) < 90


def test_parameters_are_described_and_checked_while_running(rig):
    rig = rig()
    (descriptor,) = rig.call(DescribeParameters, "describe_parameters", names=["preview_quality"]).descriptors
    assert ("JPEG" in descriptor.description, descriptor.additional_constraints) == (True, "1 to 100")
    assert "from 1 to 100" in rig.set("preview_quality", 101).reason
    assert not rig.set("threads", 2).successful


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"backend": "cuda"}, "backend must be one of"),
        ({"threads": 1.5}, "threads must be a whole number"),
        ({"horizontal_fov_deg": -3}, "horizontal_fov_deg must be from 0 to 170"),
        ({"horizontal_fov": 80}, "did you mean horizontal_fov_deg"),
        ({"model": "/no/such.onnx"}, "/no/such.onnx: no such model"),
    ],
)
def test_a_bad_parameter_is_one_line_and_a_failure(graph, parameters, cause):
    node = graph.start("depth_node", parameters)
    assert node.process.wait(30) == 1
    (line,) = node.log.splitlines()
    assert cause in line


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_cleanly(rig, rgb, number):
    rig = rig()
    rig.ask(frame(rgb), "fine/image")
    rig.send(frame(rgb))
    assert rig.node.stop(number) == 0
    assert "Traceback" not in rig.node.log
