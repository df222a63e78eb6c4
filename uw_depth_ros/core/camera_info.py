"""sensor_msgs/CameraInfo as a Camera, whether rclpy or a bag reader made the message."""

from typing import Any

from uw_depth_ros.core.camera import Camera


def camera_from_info(info: Any) -> Camera:
    """The calibration is of the whole sensor. A region of interest crops that, and binning then shrinks it."""
    k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)  # ROS 1 bags use capitals
    camera = Camera.from_matrix((info.width, info.height), k, d, info.distortion_model)
    roi = info.roi
    if roi.width and roi.height:
        camera = camera.cropped(roi.x_offset, roi.y_offset, (roi.width, roi.height))
    across, down = info.binning_x or 1, info.binning_y or 1
    # A Camera follows any scale that is the same both ways.
    return camera if across == down else camera.resized((camera.width // across, camera.height // down))


def info_topic_beside(image_topic: str) -> str:
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
