import cv2
import numpy as np
import pytest
from PIL import Image

from uw_depth_ros.core.compressed import decode, encode_jpeg
from uw_depth_ros.core.image_files import list_images, read_depth, read_rgb, write_depth
from uw_depth_ros.errors import InputError

from encoded import claiming


def test_a_far_surface_is_never_stored_as_open_water_nor_a_near_one_as_unknown(tmp_path):
    path = tmp_path / "a.depth.png"
    write_depth(path, np.array([[np.nan, np.inf, 1.2346, 500, 1e-5, -np.inf]], np.float32))
    assert cv2.imread(str(path), cv2.IMREAD_UNCHANGED).tolist() == [[0, 65535, 1235, 65534, 1, 0]]
    np.testing.assert_allclose(read_depth(path), [[np.nan, np.inf, 1.235, 65.534, 0.001, np.nan]], rtol=1e-6)


def test_a_folder_lists_pictures_in_counting_order_without_companions(tmp_path):
    for name in ["f10.JPG", "f2.jpeg", "f2.depth.png", "f2.preview.jpg", "f2.water.png", "._f2.jpeg", "notes.txt"]:
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == ["f2.jpeg", "f10.JPG"]


def test_files_read_as_a_viewer_shows_them(tmp_path, rgb):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(rgb)).save(tmp_path / "tourné à droite.jpg", exif=exif, quality=98)
    Image.fromarray(rgb).convert("RGBA").save(tmp_path / "alpha.png")
    for suffix in ("png", "tif"):
        cv2.imwrite(str(tmp_path / f"deep.{suffix}"), rgb[..., ::-1].astype(np.uint16) * 257)
    for path in list_images(tmp_path):
        assert np.abs(read_rgb(path).astype(int) - rgb).mean() < 2, path
    cv2.imwrite(str(tmp_path / "grey.png"), rgb[..., 1].astype(np.uint16) * 257)
    assert (read_rgb(tmp_path / "grey.png") == rgb[..., 1:2]).all()


def test_a_large_jpeg_decodes_smaller_when_that_is_enough(rgb):
    assert decode(encode_jpeg(rgb), at_least=(150, 80)).shape == (90, 160, 3)


def test_bad_bytes_name_their_fault(rgb):
    jpeg = encode_jpeg(rgb)
    huge = claiming(jpeg, 9000, 9000)
    cases = {"corrupt": jpeg[: len(jpeg) // 2], "H.264": b"\0\0\0\1gB", "known format": b"", "64 megapixels": huge}
    for cause, data in cases.items():
        with pytest.raises(InputError, match=cause):
            decode(data)
