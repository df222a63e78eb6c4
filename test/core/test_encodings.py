import cv2
import numpy as np
import pytest

from uw_depth_ros.core.compressed import decode
from uw_depth_ros.core.encodings import raw_to_rgb, size_of
from uw_depth_ros.errors import InputError

from encoded import BAYER, EXACT, YUV, encoded


def error(image, rgb):
    return np.abs(raw_to_rgb(image).astype(int) - rgb).mean()


def test_any_size_padding_depth_and_byte_order_decodes_exactly():
    rng = np.random.default_rng(0)
    for _ in range(300):
        rgb = rng.integers(0, 256, (*rng.integers(1, 20, 2), 3), np.uint8)
        rgb[0, 0] = 255  # the brightest pixel tells how many bits are in use
        encoding = str(rng.choice([*EXACT, "mono8", "mono16"]))
        image = encoded(rgb, encoding, rng.integers(9), int(rng.choice([10, 12, 14, 16])), rng.uniform() < 0.5)
        assert error(image, rgb[..., 1:2] if "mono" in encoding else rgb) == 0, vars(image)


@pytest.mark.parametrize("encoding", BAYER + YUV)
def test_mosaics_and_yuv_keep_their_colours(rgb, encoding):
    assert error(encoded(rgb, encoding, padding=6), rgb) < 2.5


def test_any_header_gives_a_picture_of_its_size_or_a_named_fault(rgb):
    rng, decoded = np.random.default_rng(1), 0
    for _ in range(1500):
        image = encoded(rgb[:8, :8], str(rng.choice(EXACT + BAYER + YUV)), big_endian=rng.uniform() < 0.5)
        setattr(image, rng.choice(["width", "height", "step"]), int(rng.choice([*range(12), 64, 2**31])))
        try:
            assert size_of(raw_to_rgb(image)) == (image.width, image.height)
            decoded += 1
        except InputError as fault:
            assert any(word in str(fault) for word in ("empty", "limit", "even", "step", "short", "mosaic"))
    assert 200 < decoded < 1300


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp", ".webp", ".ppm"])
def test_a_damaged_file_gives_a_picture_or_an_input_error(rgb, suffix):
    rng, whole, refused = np.random.default_rng(2), cv2.imencode(suffix, rgb[::20, ::20])[1].ravel(), 0
    for _ in range(150):
        data = whole[: rng.integers(1, len(whole))].copy() if rng.uniform() < 0.3 else whole.copy()
        data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        try:
            size_of(decode(data.tobytes(), upright=True))
        except InputError:
            refused += 1
    assert refused > 20
