"""What real cameras and sensors send, each through a real node."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage, Image, Range, RegionOfInterest
from std_msgs.msg import Header

from uw_depth_ros import Camera
from uw_depth_ros.core.camera import pixel_grid
from uw_depth_ros.core.compressed import encode_jpeg
from uw_depth_ros.ros.conversions import info_message
from uw_depth_ros.ros.private_graph import PrivateGraph

from encoded import BAYER, EXACT, YUV, claiming, encoded
from rig import Rig, floats, frame
from samples import relative_difference

CAMERA = Camera(640, 360, 400, 410, 330, 170)


@pytest.fixture(scope="module")
def module_graph():
    with PrivateGraph() as graph:
        yield graph


@pytest.fixture(scope="module")
def raw(module_graph):
    return Rig(module_graph, "/raw", {"temporal_filter": False})


@pytest.fixture(scope="module")
def compressed(module_graph):
    return Rig(module_graph, "/compressed", {"temporal_filter": False}, transport="compressed")


def image(fields, **changes):
    return Image(header=Header(frame_id="optical"), **vars(fields) | changes)


def depth_of(rig, message):
    return floats(*rig.ask(message, "fine/image"))


@pytest.mark.parametrize("encoding", EXACT + BAYER + YUV)
def test_every_encoding_gives_the_clean_frames_depth_even_with_padded_rows(raw, estimator, rgb, encoding):
    difference = relative_difference(depth_of(raw, image(encoded(rgb, encoding, 10))), estimator.estimate(rgb).fine)
    assert difference < (1e-5 if encoding in EXACT else 0.04)


@pytest.mark.parametrize(("bits", "big_endian"), [(8, False), (10, False), (12, True), (16, False), (16, True)])
def test_mono_of_any_depth_and_byte_order_gives_the_same_depth(raw, estimator, rgb, bits, big_endian):
    message = image(encoded(rgb, "mono8" if bits == 8 else "mono16", bits=bits, big_endian=big_endian))
    np.testing.assert_allclose(depth_of(raw, message), estimator.estimate(rgb[..., [1, 1, 1]]).fine, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": b"123"}, "short buffer"),
        ({"width": 0}, "empty"),
        ({"step": 5}, "step is 5"),
        ({"encoding": "32FC1"}, "unknown encoding '32FC1'"),
        ({"width": 9000, "height": 9000}, "64 megapixels"),
    ],
)
def test_a_bad_raw_frame_is_named_and_the_next_one_works(raw, rgb, change, cause):
    status = raw.status(lambda status: cause in status["message"], image(encoded(rgb, "rgb8"), **change))
    assert int(status["frames_dropped_bad"]) > 0
    assert np.isfinite(depth_of(raw, frame(rgb))).any()


@pytest.mark.parametrize("cause", ["corrupt", "decode it upstream", "64 megapixels"])
def test_bad_compressed_bytes_are_named_and_the_next_frame_works_whatever_its_format(compressed, estimator, rgb, cause):
    jpeg = encode_jpeg(rgb, 98)
    bad = {"corrupt": jpeg[:3000], "decode it upstream": b"\0\0\0\1gB" * 9, "64 megapixels": claiming(jpeg, 9000, 9000)}
    compressed.status(lambda status: cause in status["message"], CompressedImage(format="jpeg", data=bad[cause]))
    png = cv2.imencode(".png", rgb[..., ::-1])[1].tobytes()
    for message in (CompressedImage(format="", data=jpeg), CompressedImage(format="h264", data=png)):
        assert relative_difference(depth_of(compressed, message), estimator.estimate(rgb).fine) < 0.03


@pytest.mark.parametrize(("level", "cause"), [(0, "black"), (255, "saturated"), (110, "featureless")])
def test_a_picture_of_nothing_is_unknown_and_named(raw, rgb, level, cause):
    message = frame(np.full_like(rgb, level))
    assert np.isnan(depth_of(raw, message)).all()
    raw.status(lambda status: cause in status["message"], message)


@pytest.mark.parametrize(
    ("changes", "size", "fx", "cx"),
    [
        ({"p": np.zeros(12), "r": np.zeros(9)}, (640, 360), 160, 131.7),
        ({}, (1280, 720), 160, 131.7),
        ({"binning_x": 2, "binning_y": 2}, (320, 180), 160, 131.7),
        ({"roi": RegionOfInterest(x_offset=100, y_offset=20, width=320, height=300)}, (320, 300), 320, 183.9),
        (
            {"roi": RegionOfInterest(x_offset=100, width=320, height=300), "binning_x": 2, "binning_y": 2},
            (160, 150),
            320,
            183.9,
        ),
        ({"binning_x": 2, "binning_y": 1}, (320, 360), 160, 131.7),
    ],
)
def test_intrinsics_follow_the_resolution_the_binning_and_the_region(raw, rgb, changes, size, fx, cx):
    raw.info = info_message(CAMERA, Header())
    for name, value in changes.items():
        setattr(raw.info, name, value)
    raw.until(frame(cv2.resize(rgb, size)), "fine/camera_info", lambda info: np.allclose(info.k[[0, 2]], (fx, cx)))


def test_a_calibration_that_is_not_a_number_is_no_lens(raw, rgb):
    raw.info = info_message(CAMERA, Header())
    raw.info.k[0] = math.nan
    raw.status(
        lambda status: "not finite" in status["message"] and "horizontal_fov_deg" in status["message"], frame(rgb)
    )
    assert np.isfinite(depth_of(raw, frame(rgb))).any()


@pytest.mark.parametrize(
    ("model", "distortion"),
    [
        ("plumb_bob", (-0.25, 0.07, 0.001, -0.002, 0)),
        ("rational_polynomial", (0.3, 0.02, 0, 0, 0, 0.6, 0.05, 0)),
        ("equidistant", (0.03, -0.01, 0, 0)),
    ],
)
def test_an_edge_that_the_lens_bends_is_straight_in_the_cloud(raw, rgb, model, distortion):
    lens = replace(CAMERA, distortion=distortion, distortion_model=model)
    on_stripe = np.abs(lens.unproject(pixel_grid(lens.size))[:, 1].reshape(360, 640, 1) - 0.35) < 0.01
    assert np.ptp(np.nonzero(on_stripe)[0]) > 20
    raw.info = info_message(lens, Header())
    message = frame(np.where(on_stripe, np.uint8([255, 0, 0]), rgb))
    raw.until(message, "fine/camera_info", lambda info: 100 < info.k[0] < 155)
    cloud = floats(*raw.ask(message, "fine/points"))
    _, green, red, _ = np.moveaxis(cloud[..., 3:].copy().view(np.uint8), -1, 0)
    x, y, z, _ = cloud[(red > 200) & (green < 60) & np.isfinite(cloud[..., 2])].T
    assert np.ptp(x / z) > 1.4
    assert np.abs(y / z - 0.35).max() < 0.015


def test_an_unplugged_camera_goes_stale_and_returns_with_no_frame_and_another_size(rig, rgb):
    rig = rig({"horizontal_fov_deg": 70.0})
    rig.ask(frame(rgb), "fine/points")
    topic = rig.camera.topic_name
    rig.graph.node.destroy_publisher(rig.camera)
    rig.status(lambda status: status["level"] == DiagnosticStatus.STALE and "nothing publishes" in status["message"])
    rig.camera = rig.graph.node.create_publisher(Image, topic, 10)
    message = frame(rgb[:, :480], frame_id="")
    rig.ask(message, "fine/points")
    rig.status(
        lambda status: status["level"] == DiagnosticStatus.WARN and "pass frame_id" in status["message"], message
    )


def test_ranges_without_lock_are_ignored_and_a_jump_back_in_time_resets_the_scale(rig, graph, rgb):
    rig, message = rig({"horizontal_fov_deg": 75.0, "range_sensor": "forward"}), frame(rgb)
    for range_m in (-1, 0, math.nan, math.inf, -math.inf, 0.1, 60):
        # Set past the message's own check, which Humble makes and no C++ driver does.
        echo = Range(min_range=0.2, max_range=50.0, field_of_view=0.3)
        echo._range = float(range_m)
        rig.beside("range", echo)
        status = rig.status(lambda status, text=f"no lock (it reads {range_m:.3g},": text in status["message"], message)
        assert status["scale_source"] == "network"
    echo.range = 3.0
    rig.status(lambda status: status["scale_source"] == "range", message)
    rig.beside("range", None)
    graph.spin_for(0.4)
    rig.sent = 0
    rig.status(lambda status: status["scale_source"] == "network", message)

    message.header.stamp.sec = 0
    for _ in range(3):
        rig.camera.publish(message)
        graph.spin_for(0.1)
    assert graph.spin_until(lambda: rig.seen["fine/points"][-1].header.stamp.sec == 0)


def test_a_truncated_model_is_a_start_up_error_that_names_it(graph, estimator, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(estimator.model.graph[:100_000])
    node = graph.start("depth_node", {"model": str(tmp_path / "cut.onnx")})
    assert node.process.wait(30) == 1
    assert "cut.onnx: not a whole ONNX model" in node.log
