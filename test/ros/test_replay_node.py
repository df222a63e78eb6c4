import json
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from uw_depth_ros.core.encodings import raw_to_rgb
from uw_depth_ros.core.image_files import read_rgb, write_rgb

from samples import ROOT, write_bag, write_video


def test_a_bag_loops_with_its_calibration_raw_and_compressed(graph, tmp_path, rgb):
    images, infos = graph.collect(Image, "/a/image"), graph.collect(CameraInfo, "/a/camera_info")
    jpegs = graph.collect(CompressedImage, "/a/image/compressed")
    graph.start("replay_node", {"path": str(write_bag(tmp_path / "bag", [rgb] * 2, focal=333))}, ["image:=/a/image"])
    assert graph.spin_until(lambda: len(images) > 4 and infos and jpegs)
    assert np.array_equal(raw_to_rgb(images[-1]), rgb)
    assert infos[-1].k[0] == 333


def test_a_folder_plays_once_past_a_broken_picture(graph, tmp_path, rgb):
    for number in range(1, 6):
        write_rgb(tmp_path / f"{number}.png", rgb + number)
    (tmp_path / "4.png").write_bytes(b"broken")
    images = graph.collect(Image, "/image")
    replay = graph.start("replay_node", {"path": str(tmp_path), "loop": False})
    assert graph.spin_until(lambda: replay.process.poll() == 0)
    assert [raw_to_rgb(image)[0, 0, 0] - rgb[0, 0, 0] for image in images[-2:]] == [3, 5]
    assert "4.png" in replay.log


def test_a_wrong_path_is_named(graph):
    replay = graph.start("replay_node", {"path": "/no/dive.mp4"})
    assert replay.process.wait(30) == 1
    assert replay.log.endswith("replay_node: /no/dive.mp4: no such file or folder\n")


@pytest.mark.usefixtures("graph")
def test_the_demo_leaves_a_picture_a_video_a_cloud_and_its_rate(tmp_path, rendered):
    video = write_video(tmp_path / "dive: 'one'.avi", [rgb for rgb, _ in rendered] * 10)
    subprocess.run([sys.executable, ROOT / "scripts/record_demo.py", video, "--out", tmp_path], check=True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["rate_hz"] > 0
    assert "ASSUMED" in report["lens"]
    assert read_rgb(tmp_path / "depth.png").shape == (288, 1536, 3)
    assert cv2.VideoCapture(str(tmp_path / "depth.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == report["depth_frames"]
    assert int(re.search(rb"element vertex (\d+)", (tmp_path / "cloud.ply").read_bytes())[1]) > 256 * 192 / 2
