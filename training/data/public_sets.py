"""Readers for the public RGB-D sets, as their authors distribute them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb
from uw_depth_ros.errors import InputError

Pairs = Iterator[tuple[str, RgbImage, np.ndarray]]
"""A name, a picture, and depth in metres with NaN for unknown."""

_NYU_BORDER = np.s_[8:-8, 8:-8]
"""NYU's pictures have a white frame, left by aligning them with the depth camera."""
_D_HAZY_FAR_M = 10.0


def nyu_pairs(path: Path) -> Pairs:
    """nyu_depth_v2_labeled.mat: MATLAB 7.3, which is HDF5 with every array's axes reversed."""
    import h5py

    if not h5py.is_hdf5(path):
        raise InputError(f"{path}: not a MATLAB 7.3 file, as nyu_depth_v2_labeled.mat is")
    with h5py.File(path) as arrays:
        if "images" not in arrays or "depths" not in arrays:
            raise InputError(f"{path}: has no arrays named images and depths")
        for index, (rgb, depth_m) in enumerate(zip(arrays["images"], arrays["depths"], strict=True)):
            yield f"{index:04d}", rgb.T[_NYU_BORDER], depth_m.T[_NYU_BORDER]


def d_hazy_pairs(folder: Path) -> Pairs:
    """NYU_GT's N_Image_.bmp and N_Depth_.bmp. The clear pictures are taken, since training adds its own haze.

    The 8-bit depth has no stated unit, so white is taken as the Kinect's farthest range.
    """
    for image in _find(folder, "*_Image_.bmp"):
        name = image.name.partition("_")[0]
        depth_m = read_rgb(image.with_name(f"{name}_Depth_.bmp"))[..., 0] * np.float32(_D_HAZY_FAR_M / 255)
        yield name, read_rgb(image)[_NYU_BORDER], depth_m[_NYU_BORDER]


def squid_pairs(folder: Path) -> Pairs:
    """SITE/image_set_NN: both cameras' undistorted TIFFs, with the maps in distanceFromCamera.mat."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    for path in _find(folder, "distanceFromCamera.mat"):
        try:
            maps = loadmat(path)
        except (MatReadError, ValueError, NotImplementedError, IndexError) as error:
            raise InputError(f"{path}: cannot read this MATLAB file: {error}") from error
        for camera, key in (("LFT", "dist_map_l"), ("RGT", "dist_map_r")):
            rgb = read_rgb(_find(path.parent, f"{camera}_*resizedUndistort.tif")[0])
            if key not in maps or maps[key].shape != rgb.shape[:2]:
                raise InputError(f"{path}: has no {key} of its picture's size")
            distance_m = np.where(np.isfinite(maps[key]), maps[key], np.nan)  # failed stereo is not open water
            yield f"{path.resolve().parent.parent.name}/{path.parent.name}_{camera}", rgb, distance_m


def _find(folder: Path, pattern: str) -> list[Path]:
    found = sorted(path for path in folder.rglob(pattern) if not path.name.startswith("."))
    if not found:
        raise InputError(f"{folder}: no file named {pattern} in or below this folder")
    return found
