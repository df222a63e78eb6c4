"""sensor_msgs/CameraInfo as a Camera, whether rclpy or a bag reader made the message."""

from typing import Any

from uw_depth_ros.core.camera import Camera


def camera_from_info(info: Any) -> Camera:
    """Binning only scales the picture, and a Camera follows any scale; a region of interest moves its centre."""
    k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)  # ROS 1 bags use capitals
    camera = Camera.from_matrix((info.width, info.height), k, d, info.distortion_model)
    roi = info.roi
    return camera.cropped(roi.x_offset, roi.y_offset, (roi.width, roi.height)) if roi.width and roi.height else camera


def info_topic_beside(image_topic: str) -> str:
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
