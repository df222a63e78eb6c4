import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image, Range
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from uw_depth_ros import DepthEstimator
from uw_depth_ros.backends.model_file import find_model
from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.core.image_files import read_depth, read_rgb, read_rgbd
from uw_depth_ros.ros.conversions import jpeg_message

from rig import floats, frame
from samples import relative_difference


def augment(rig, message):
    """After the node has received the frame twice."""
    received = int(rig.status()["frames_received"])
    rig.status(lambda status: int(status["frames_received"]) > received + 1, message)
    return rig.call(Trigger, "augment")


def test_with_no_configuration_and_no_subscriber_a_call_stores_a_whole_capture(
    rig, rgb, estimator, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    rig = rig(listen=False)
    reply = augment(rig, frame(rgb))
    assert reply.success, reply.message
    paths = json.loads(reply.message)
    assert np.array_equal(read_rgb(Path(paths["original"])), rgb)
    depth_m = read_depth(Path(paths["depth"]))
    assert relative_difference(depth_m, estimator.estimate(rgb).fine_at_input_size()) < 1e-3
    variants, depths_m = zip(*(read_rgbd(Path(path)) for path in paths["variants"]), strict=True)
    assert np.shape(variants) == (4, *rgb.shape)
    assert all(np.array_equal(each, depth_m) for each in depths_m)
    assert min(cv2.absdiff(variants[a], variants[b]).mean() for a, b in ((0, 1), (2, 3), (1, 2))) > 5
    record = read_record(*list_captures(tmp_path / "uw_depth_dataset"))
    assert (record["depth"]["source"], record["depth"]["model"]["sha256"]) == ("estimated", estimator.model.sha256)
    assert (record["frame_id"], record["stamp_ns"] > 0, record["intrinsics"]) == ("optical", True, None)
    rig.listen("augment/preview", Image, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL))
    assert rig.graph.spin_until(lambda: rig.seen["augment/preview"])


def test_a_compressed_frame_is_kept_at_full_size_with_its_range_and_extra_look(rig, rgb, tmp_path, grey_translator):
    parameters = {"dataset_dir": str(tmp_path), "variants": 1, "extra_translators": [str(grey_translator)]}
    rig = rig(parameters | {"range_sensor": "forward", "horizontal_fov_deg": 75}, transport="compressed")
    rig.beside("range", Range(range=6.0, max_range=30.0))
    paths = json.loads(augment(rig, jpeg_message(cv2.resize(rgb, (1920, 1080)), 90, Header())).message)
    assert [read_rgbd(Path(path))[1].shape for path in (paths["original"], *paths["variants"])] == [(1080, 1920)] * 3
    record = json.loads(Path(paths["record"]).read_text())
    assert (record["range"]["range_m"], record["depth"]["scale_source"], record["intrinsics"]["width"]) == (
        6,
        "range",
        1920,
    )


def test_each_failure_is_named_and_depth_flows_on(rig, rgb, tmp_path):
    def refusal(reply):
        assert not reply.success
        return reply.message

    rig = rig({"dataset_dir": str(tmp_path / "set"), "min_free_mb": 900_000_000})
    assert "no frame" in refusal(rig.call(Trigger, "augment"))
    assert "black" in refusal(augment(rig, frame(rgb * 0)))
    assert "min_free_mb" in refusal(augment(rig, frame(rgb)))
    (tmp_path / "file").touch()
    assert rig.set("dataset_dir", str(tmp_path / "file/set")).successful
    assert "cannot write to" in refusal(augment(rig, frame(rgb)))
    rig.status(lambda status: "no images" in status["message"])
    assert "stale" in refusal(rig.call(Trigger, "augment"))
    assert rig.status()["captures_failed"] == "5"
    assert list_captures(tmp_path / "set") == []
    rig.ask(frame(rgb), "fine/image")


def test_unattended_captures_skip_a_view_that_they_have(rig, rgb, tmp_path):
    rig = rig({"dataset_dir": str(tmp_path), "capture_period_s": 0.1, "variants": 1}, listen=False)
    assert rig.status(lambda status: int(status["captures_skipped"]) > 2, frame(rgb))["captures"] == "1"
    rig.status(lambda status: status["captures"] == "2", frame(rgb[::-1]))
    assert rig.node.stop() == 0
    assert len(list(map(read_record, list_captures(tmp_path)))) == 2


def test_a_call_under_way_at_shutdown_is_still_answered(rig, graph, rgb, tmp_path):
    rig = rig({"dataset_dir": str(tmp_path), "variants": 2})
    client = graph.node.create_client(Trigger, f"{rig.namespace}/uw_depth/augment")
    assert graph.spin_until(client.service_is_ready)
    rig.ask(frame(rgb), "fine/image")
    call = client.call_async(Trigger.Request())
    graph.spin_for(0.05)
    assert rig.node.stop() == 0
    assert graph.spin_until(call.done, 5)
    assert [Path(json.loads(call.result().message)["record"]).parent] == list_captures(tmp_path)


def test_a_paused_node_publishes_and_captures_nothing(rig, graph, rgb):
    rig = rig()
    rig.ask(frame(rgb), "fine/image")
    assert rig.call(SetBool, "pause", data=True).success
    before = rig.status()
    after = rig.status(lambda status: int(status["frames_received"]) > int(before["frames_received"]), frame(rgb))
    assert (after["frames_published"], "paused" in after["message"]) == (before["frames_published"], True)
    assert "paused" in rig.call(Trigger, "augment").message
    rig.call(SetBool, "pause", data=False)
    rig.ask(frame(rgb), "fine/image")


def test_a_model_is_swapped_between_frames_and_a_bad_one_is_refused(rig, rgb, tmp_path):
    rig, mine = rig(), tmp_path / "mine.onnx"
    mine.write_bytes(find_model("paper").read_bytes()[:5000])
    for bad, cause in (
        (str(mine), "not a whole ONNX"),
        ("translator", "not a depth model"),
        ("~gone/a", "no such model"),
    ):
        result = rig.set("model", bad)
        assert (result.successful, cause in result.reason) == (False, True)
    assert floats(*rig.ask(frame(rgb), "fine/image")).shape == (192, 256)
    for name in ("paper", "flight"):  # the same path again, as after a second adaptation
        shutil.copy(find_model(name), mine)
        assert rig.set("model", str(mine)).successful
        expected = DepthEstimator(name, "onnxruntime").estimate(rgb).fine
        assert floats(*rig.ask(frame(rgb), "fine/image")) == pytest.approx(expected, rel=1e-4)
