"""The ROS 2 nodes: the only package that imports rclpy or messages."""

import os

# Read when OpenCV is imported. Its warnings only repeat, less clearly, what the nodes report.
os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
