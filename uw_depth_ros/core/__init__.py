"""Pixels, cameras and depth, in NumPy and OpenCV. Knows nothing of ROS."""
