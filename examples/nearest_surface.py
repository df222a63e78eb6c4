"""Reads uw_depth's outputs as any ROS program would, with cv_bridge and sensor_msgs_py."""

import numpy as np
import rclpy
from cv_bridge import CvBridge
from rclpy.node import Node
from sensor_msgs.msg import Image, PointCloud2
from sensor_msgs_py import point_cloud2


class NearestSurface(Node):
    def __init__(self) -> None:
        super().__init__("nearest_surface")
        self._bridge = CvBridge()
        self.create_subscription(Image, "uw_depth/fine/image", self._on_depth, 2)
        self.create_subscription(PointCloud2, "uw_depth/fine/points", self._on_cloud, 2)

    def _on_depth(self, message: Image) -> None:
        depth_m = self._bridge.imgmsg_to_cv2(message)
        text = f"{np.isposinf(depth_m).mean():.0%} is open water, and {np.isnan(depth_m).mean():.0%} unknown"
        self.get_logger().info(text, throttle_duration_sec=1.0)

    def _on_cloud(self, message: PointCloud2) -> None:
        xyz_m = point_cloud2.read_points_numpy(message, ["x", "y", "z"]).reshape(-1, 3)
        ranges_m = np.linalg.norm(xyz_m[np.isfinite(xyz_m[:, 2])], axis=1)
        text = f"the nearest surface is {ranges_m.min():.2f} m away" if ranges_m.size else "no surface is known"
        self.get_logger().info(text, throttle_duration_sec=1.0)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(NearestSurface())
