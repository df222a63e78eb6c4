"""The launch files under the real `ros2 launch`, in a sourced workspace that holds this package."""

import shutil

import numpy as np
import pytest
from sensor_msgs.msg import PointCloud2

from uw_depth_ros.core.image_files import write_rgb

from rig import floats

pytest.importorskip("launch_ros", reason="needs a ROS 2 install with launch_ros")
LAUNCH = [shutil.which("ros2"), "launch", "uw_depth_ros", "depth.launch.py"]


@pytest.mark.parametrize("transport", ["raw", "compressed"])
def test_the_launch_plays_a_recording_through_to_a_cloud(graph, tmp_path, rgb, transport):
    write_rgb(tmp_path / "dive: #1.jpg", rgb)
    (tmp_path / "p.yaml").write_text("/bow/uw_depth:\n  ros__parameters: {horizontal_fov_deg: 30.0}\n")
    clouds = graph.collect(PointCloud2, "/bow/uw_depth/fine/points")
    arguments = [f"replay:={tmp_path}/dive: #1.jpg", f"params_file:={tmp_path}/p.yaml", f"image_transport:={transport}"]
    launch = graph.run([*LAUNCH, *arguments, "namespace:=bow", "horizontal_fov_deg:=90"])
    assert graph.spin_until(lambda: clouds), launch.log
    x, _, z, _ = floats(clouds[0])[100, -1]
    assert np.degrees(np.arctan2(x, z)) == pytest.approx(45, abs=0.3)
    assert launch.stop() == 0


@pytest.mark.parametrize(
    ("argument", "cause"), [("backend:=gpu", "backend must be"), ("params_file:=no.yaml", "no.yaml")]
)
def test_a_bad_argument_fails_the_launch(graph, argument, cause):
    launch = graph.run([*LAUNCH, argument])
    assert launch.process.wait(30) == 1
    assert cause in launch.log
