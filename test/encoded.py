"""A picture as each kind of camera driver sends it."""

from types import SimpleNamespace

import cv2
import numpy as np

ORDERS = {"rgb": [0, 1, 2], "bgr": [2, 1, 0], "rgba": [0, 1, 2, 0], "bgra": [2, 1, 0, 0]}
EXACT = [f"{name}{bits}" for name in ORDERS for bits in (8, 16)] + ["8UC3", "BGR8"]
BAYER = [f"bayer_{pattern}{bits}" for pattern in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
YUV = ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"]


def encoded(rgb, encoding, padding=0, bits=16, big_endian=False):
    """The fields of an Image. Mono takes the green channel."""
    pixels = _yuv(rgb, encoding) if encoding in YUV else _channels(rgb, encoding.lower().replace("8uc3", "bgr8"))
    if encoding.endswith("16"):
        pixels = (pixels.astype(np.uint16) << (bits - 8)).astype(">u2" if big_endian else "<u2")
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    height, width = rgb.shape[:2]
    return SimpleNamespace(
        height=height,
        width=width,
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        data=rows.tobytes(),
    )


def _channels(rgb, encoding):
    name = encoding.rstrip("168")
    if not name.startswith("bayer"):
        return rgb[..., ORDERS.get(name, [1])]
    mosaic = np.empty(rgb.shape[:2], np.uint8)
    for index, colour in enumerate(name[-4:]):
        row, column = divmod(index, 2)
        mosaic[row::2, column::2] = rgb[row::2, column::2, "rgb".index(colour)]
    return mosaic


def _yuv(rgb, encoding):
    height, width = rgb.shape[:2]
    planar = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    luma, (u, v) = planar[:height], planar[height:].reshape(2, height // 2, width // 2)
    chroma = np.stack([v, u] if encoding == "nv21" else [u, v], axis=-1).reshape(height // 2, width)
    if encoding.startswith("nv"):
        return np.vstack([luma, chroma])
    pair = [luma, chroma.repeat(2, axis=0)]
    return np.stack(pair if "yuy" in encoding else pair[::-1], axis=-1)


def claiming(jpeg, width, height):
    """A JPEG whose header states another size."""
    at = jpeg.index(b"\xff\xc0") + 5
    return jpeg[:at] + height.to_bytes(2, "big") + width.to_bytes(2, "big") + jpeg[at + 4 :]
