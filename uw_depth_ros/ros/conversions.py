"""Arrays and cameras as ROS messages, with one copy each."""

import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import Header

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.cloud import FIELDS
from uw_depth_ros.core.compressed import encode_jpeg
from uw_depth_ros.core.encodings import RgbImage

_POINT_FIELDS = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1) for index, name in enumerate(FIELDS)
]


def image_message(pixels: np.ndarray, encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    message = Image(header=header, height=height, width=width, encoding=encoding, step=pixels.nbytes // height)
    _fill(message, pixels)
    return message


def jpeg_message(rgb: RgbImage, quality: int, header: Header) -> CompressedImage:
    message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(encode_jpeg(rgb, quality))
    return message


def cloud_message(cloud: np.ndarray, header: Header) -> PointCloud2:
    height, width = cloud.shape[:2]
    step = 4 * len(FIELDS)
    message = PointCloud2(
        header=header, height=height, width=width, fields=_POINT_FIELDS, point_step=step, row_step=step * width
    )
    _fill(message, cloud)
    return message


def info_message(camera: Camera, header: Header) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model=camera.distortion_model,
        d=list(camera.distortion or (0.0,) * 5),
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
    )


def _fill(message: Image | PointCloud2, array: np.ndarray) -> None:
    # Assigning to `data` would check every element in Python on Humble.
    message.data.frombytes(np.ascontiguousarray(array).data.cast("B"))
