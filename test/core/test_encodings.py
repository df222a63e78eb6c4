from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from uw_depth_ros.core.encodings import raw_to_rgb
from uw_depth_ros.errors import InputError


def message(pixels, encoding, padding=0, height=None):
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return SimpleNamespace(
        height=height or len(pixels),
        width=pixels.shape[1],
        step=rows.shape[1],
        encoding=encoding,
        is_bigendian=pixels.dtype.byteorder == ">",
        data=rows.tobytes(),
    )


def error(image, rgb):
    return np.abs(raw_to_rgb(image).astype(int) - rgb).mean()


@pytest.mark.parametrize("padding", [0, 7])
@pytest.mark.parametrize(
    ("encoding", "order"),
    [("rgb8", [0, 1, 2]), ("BGR8", [2, 1, 0]), ("8UC3", [2, 1, 0]), ("rgba8", [0, 1, 2, 0]), ("bgra8", [2, 1, 0, 0])],
)
def test_channel_orders_and_padded_rows_decode_exactly(rgb, encoding, order, padding):
    assert error(message(rgb[..., order], encoding, padding), rgb) == 0


@pytest.mark.parametrize("dtype", ["<u2", ">u2"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_pixels_equal_the_8_bit_frame(rgb, bits, dtype):
    deep = (rgb.astype(np.uint16) << (bits - 8)).astype(dtype)
    assert error(message(deep, "rgb16"), rgb) == 0
    assert error(message(deep[..., 1], "mono16"), rgb[..., 1:2]) == 0


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_patterns_are_named_from_the_top_left(rgb, pattern):
    mosaic = np.empty(rgb.shape[:2], np.uint8)
    for index, colour in enumerate(pattern):
        row, column = divmod(index, 2)
        mosaic[row::2, column::2] = rgb[row::2, column::2, "rgb".index(colour)]
    assert error(message(mosaic, f"bayer_{pattern}8"), rgb) < 2


@pytest.mark.parametrize("encoding", ["yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv12", "nv21"])
def test_yuv_keeps_its_colours(rgb, encoding):
    height, width = rgb.shape[:2]
    planar = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    luma, (u, v) = planar[:height], planar[height:].reshape(2, height // 2, width // 2)
    chroma = np.stack([v, u] if encoding == "nv21" else [u, v], axis=-1).reshape(height // 2, width)
    if encoding.startswith("nv"):
        image = message(np.vstack([luma, chroma]), encoding, height=height)
    else:
        pair = [luma, chroma.repeat(2, axis=0)]
        image = message(np.stack(pair if "yuy" in encoding else pair[::-1], axis=-1), encoding)
    assert error(image, rgb) < 2.5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": b"123"}, "short buffer"),
        ({"width": 0}, "empty"),
        ({"step": 5}, "step is 5"),
        ({"encoding": "32FC1"}, "unknown encoding '32FC1'"),
        ({"width": 9000, "height": 9000}, "64 megapixels"),
        ({"encoding": "yuyv", "width": 5}, "even size"),
    ],
)
def test_a_bad_image_names_its_fault(rgb, change, cause):
    with pytest.raises(InputError, match=cause):
        raw_to_rgb(SimpleNamespace(**vars(message(rgb, "rgb8")) | change))
