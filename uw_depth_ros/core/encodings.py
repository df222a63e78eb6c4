"""The pixel encodings of sensor_msgs/Image, each turned into 8-bit RGB."""

from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import MAX_PIXELS

RgbImage = np.ndarray
"""uint8, rows x columns x 3."""


class RawImage(Protocol):
    """The fields of sensor_msgs/Image, whether rclpy or a bag reader made the object."""

    height: int
    width: int
    step: int
    encoding: str
    is_bigendian: int
    data: Any


class _Layout(NamedTuple):
    channels: int
    sample_bytes: int
    conversion: int | None


_COLOURS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # ROS names a mosaic by its top left corner, OpenCV by the second row's second column.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_PLANAR = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
_LAYOUTS = {
    **{
        f"{name}{8 * size}": _Layout(channels, size, conversion)
        for name, (channels, conversion) in _COLOURS.items()
        for size in (1, 2)
    },
    **{name: _Layout(1, 1, conversion) for name, conversion in _PLANAR.items()},
    "uyvy": _Layout(2, 1, cv2.COLOR_YUV2RGB_UYVY),
    "yuyv": _Layout(2, 1, cv2.COLOR_YUV2RGB_YUY2),
}
# OpenCV's type names state no colour order; drivers that use them send OpenCV's own.
_ALIASES = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "yuv422": "uyvy", "yuv422_yuy2": "yuyv"}


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if width * height > MAX_PIXELS:
        raise InputError(f"a {width}x{height} image is above the limit of {MAX_PIXELS // 10**6} megapixels")


def size_of(rgb: RgbImage) -> tuple[int, int]:
    if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
        found = f"{rgb.dtype} {rgb.shape}" if isinstance(rgb, np.ndarray) else type(rgb).__name__
        raise InputError(f"a picture must be a uint8 array of rows x columns x 3 (RGB), not {found}")
    check_size(rgb.shape[1], rgb.shape[0])
    return rgb.shape[1], rgb.shape[0]


def raw_to_rgb(image: RawImage) -> RgbImage:
    """Decode a raw image. An rgb8 one comes back as a view of the message's own bytes."""
    check_size(image.width, image.height)
    name = image.encoding.lower()
    name = _ALIASES.get(name, name)
    if name not in _LAYOUTS:
        raise InputError(f"unknown encoding {image.encoding!r}: send rgb, bgr, mono, Bayer, YUV 4:2:2 or NV12")
    layout = _LAYOUTS[name]
    planar = name in _PLANAR
    if ((planar or layout.channels == 2) and image.width % 2) or (planar and image.height % 2):
        raise InputError(f"{image.encoding} needs an even size, not {image.width}x{image.height}")
    pixels = _samples(image, layout, rows=image.height * 3 // 2 if planar else image.height)
    if layout.sample_bytes == 2:
        pixels = to_8_bits(pixels)
    return pixels if layout.conversion is None else cv2.cvtColor(pixels, layout.conversion)


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """Keep the top 8 bits in use: sensors put 10, 12 or 14 bits in a 16-bit container."""
    colours = pixels[..., :3] if pixels.ndim == 3 else pixels
    brightest = int(colours.max())
    bits = next((bits for bits in (10, 12, 14) if brightest < 1 << bits), 16)
    return (pixels >> (bits - 8)).astype(np.uint8)


def _samples(image: RawImage, layout: _Layout, rows: int) -> np.ndarray:
    pixel_bytes = layout.channels * layout.sample_bytes
    row_bytes = image.width * pixel_bytes
    if image.step < row_bytes:
        raise InputError(f"step is {image.step}, but {image.width} pixels of {image.encoding} take {row_bytes} bytes")
    needed = image.step * (rows - 1) + row_bytes
    if len(image.data) < needed:
        raise InputError(f"short buffer: {len(image.data)} bytes, but this {image.encoding} image takes {needed}")
    return np.ndarray(
        (rows, image.width, layout.channels),
        f"{'>' if image.is_bigendian else '<'}u{layout.sample_bytes}",
        image.data,
        strides=(image.step, pixel_bytes, layout.sample_bytes),
    )
