from dataclasses import fields
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import yaml

from uw_depth_ros.core.parameters import read_parameters
from uw_depth_ros.ros.dds import LARGE_MESSAGES, SHARED_MEMORY_ONLY, dds_defaults
from uw_depth_ros.ros.depth_settings import DepthSettings
from uw_depth_ros.ros.dvl_range_node import DvlSettings
from uw_depth_ros.ros.replay_node import ReplaySettings

from rig import frame
from samples import ROOT

PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE"


def test_the_parameter_file_holds_the_defaults():
    assert read_parameters(ROOT / "config/depth.yaml", DepthSettings()) == DepthSettings()
    assert all(f" {each.name}: " in (ROOT / "config/depth.yaml").read_text() for each in fields(DepthSettings))


@pytest.mark.parametrize(
    "setting", sum(map(fields, (DepthSettings, ReplaySettings, DvlSettings)), ()), ids=lambda setting: setting.name
)
def test_the_manual_lists_each_parameter_as_declared(setting):
    rule, default = setting.metadata["rule"], yaml.safe_dump(setting.default).splitlines()[0]
    row = f"| `{setting.name}` | `{default}` | {rule.constraint} | {'yes' if rule.live else 'no'} | {rule.help} |"
    assert row in (ROOT / "docs/parameters.md").read_text()


def test_humble_gets_the_profile_under_the_name_that_it_reads():
    assert dds_defaults({"ROS_DISTRO": "humble"})["FASTRTPS_DEFAULT_PROFILES_FILE"] == str(LARGE_MESSAGES)
    assert dds_defaults({"ROS_DISTRO": "humble", PROFILE: "mine.xml"})["FASTRTPS_DEFAULT_PROFILES_FILE"] == "mine.xml"
    unread = {"ROS_DISTRO": "humble", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    assert dds_defaults(unread)[PROFILE] == str(LARGE_MESSAGES)


def test_a_users_own_profile_stands():
    assert dds_defaults({})[PROFILE] == str(LARGE_MESSAGES)
    assert PROFILE not in dds_defaults({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"})


@pytest.mark.parametrize("local", [{"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}])
def test_localhost_only_is_not_undone_by_a_network_transport(local):
    assert dds_defaults(local)[PROFILE] == str(SHARED_MEMORY_ONLY)
    profile = ElementTree.parse(SHARED_MEMORY_ONLY)
    assert [each.text for each in profile.iterfind(".//{*}type")] == ["SHM"]
    assert profile.findtext(".//{*}useBuiltinTransports") == "false"


def test_rviz_gets_an_upright_frame_below_the_cameras(rig, graph, namespace, tmp_path, monkeypatch, rgb):
    # tf2_ros has no wheel, so a program in its place prints the transform that it is asked for.
    publisher = tmp_path / "lib/tf2_ros/static_transform_publisher"
    for path in (publisher, tmp_path / "share/ament_index/resource_index/packages/tf2_ros"):
        path.parent.mkdir(parents=True)
        path.write_text('#!/bin/sh\necho "$@"\n')
    publisher.chmod(0o755)
    rig = rig()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path), prepend=":")
    viewer = graph.start("view_frame_node", remaps=[f"__ns:={namespace}"])
    rig.status(lambda _: viewer.process.poll() == 0, frame(rgb, frame_id="bow_optical"))
    words = viewer.log.splitlines()[-1].split()
    given = dict(zip(words[::2], words[1::2], strict=True))
    assert (given["--frame-id"], given["--child-frame-id"]) == ("bow_optical", f"{namespace[1:]}/uw_depth_view")
    axis = np.array([float(given[f"--q{name}"]) for name in "xyz"])
    rotation = cv2.Rodrigues(axis / np.linalg.norm(axis) * 2 * np.arccos(float(given["--qw"])))[0]
    forward, _, up = rotation.T
    np.testing.assert_allclose([forward, up], [[0, 0, 1], [0, -1, 0]], atol=1e-9)

    displays = yaml.safe_load((ROOT / "config/depth.rviz").read_text())["Visualization Manager"]["Displays"]
    topics = [f"{namespace}/{display['Topic']['Value']}" for display in displays if "Topic" in display]
    assert [graph.node.count_publishers(topic) for topic in topics] == [1] * 5
