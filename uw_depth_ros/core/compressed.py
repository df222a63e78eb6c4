"""JPEG, PNG and their kin, from files or from sensor_msgs/CompressedImage. The bytes decide the format."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from uw_depth_ros.core.encodings import RgbImage, check_size, to_8_bits
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import MAX_PIXELS

Size = tuple[int, int]
"""Width, height."""

_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "PPM")
_ORIENTATION = 0x0112
_VIDEO_START_CODES = (b"\x00\x00\x01", b"\x00\x00\x00\x01")


def decode(data: bytes, at_least: Size | None = None, upright: bool = False) -> RgbImage:
    """With `at_least`, a JPEG may come back smaller, down to that size, which is several times
    faster. With `upright`, EXIF rotation applies, as in a viewer.
    """
    with opened(data) as picture:
        if upright and picture.getexif().get(_ORIENTATION, 1) != 1:  # Pillow copies even an upright one
            picture = ImageOps.exif_transpose(picture)
        if at_least:
            picture.draft("RGB", at_least)
        return _to_rgb(picture)


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """A picture whose size has been checked, and whose pixels are not yet decoded."""
    if data.startswith(_VIDEO_START_CODES):
        raise InputError("this is an H.264 or H.265 stream: decode it upstream, with ffmpeg_image_transport or gscam")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # check_size is stricter
            picture: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        check_size(*picture.size)
        yield picture
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is above the limit of {MAX_PIXELS // 10**6} megapixels") from error
    except UnidentifiedImageError as error:
        raise InputError(f"not a picture in a known format ({', '.join(_FORMATS)})") from error
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, IndexError) as error:
        raise InputError(f"corrupt picture: {error}") from error


def encode_jpeg(rgb: RgbImage, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _to_rgb(picture: Image.Image) -> RgbImage:
    if picture.mode == "F":
        raise ValueError("its pixels are floating point, so their range is unknown")
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255
        return cv2.cvtColor(to_8_bits(np.asarray(picture)), cv2.COLOR_GRAY2RGB)
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
