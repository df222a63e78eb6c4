"""view_frame_node: gives rviz an upright fixed frame, whether or not the vehicle publishes TF.

It waits for the depth to name the camera's optical frame, then becomes tf2_ros's
static_transform_publisher. The upright frame hangs *below* the optical one, so the vehicle's own
tree, if it has one, keeps its shape. Its name is the depth node's full name plus `_view`.
"""

import os
import sys
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from rclpy.node import Node
from sensor_msgs.msg import Image

from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.depth_outputs import OUTPUT_QOS
from uw_depth_ros.ros.process import Finished, run_node

_BODY_IN_OPTICAL = ("--qx", "0.5", "--qy", "-0.5", "--qz", "0.5", "--qw", "0.5")


class ViewFrameNode(Node):
    def __init__(self, command: list[str]) -> None:
        super().__init__("uw_depth_view")
        try:
            self._publisher = Path(get_package_prefix("tf2_ros"), "lib/tf2_ros/static_transform_publisher")
        except (PackageNotFoundError, OSError) as error:
            raise InputError("tf2_ros is not installed, or ROS 2 is not sourced") from error
        self._command = command
        self.create_subscription(Image, "uw_depth/fine/image", self._on_depth, OUTPUT_QOS)

    def _on_depth(self, depth: Image) -> None:
        if depth.header.frame_id:
            frames = (
                "--frame-id",
                depth.header.frame_id,
                "--child-frame-id",
                self.get_fully_qualified_name().lstrip("/"),
            )
            self._command += [str(self._publisher), *_BODY_IN_OPTICAL, *frames]
            raise Finished


def main() -> int:
    command: list[str] = []
    status = run_node("view_frame_node", lambda: ViewFrameNode(command))
    if command:
        os.execv(command[0], command)
    return status


if __name__ == "__main__":
    sys.exit(main())
