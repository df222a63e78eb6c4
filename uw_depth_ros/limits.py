"""How large an input may be. Each limit is well above what users bring, and is checked before the work."""

from pathlib import Path

from uw_depth_ros.errors import InputError

MAX_PIXELS = 64_000_000
MAX_POINTS = 2_000_000
SETTINGS_MB = 1
"""A calibration, a recipe, a parameter file or a site.json."""
TABLE_MB = 64
"""A file of sparse points, or a capture's record."""
PICTURE_MB = 1024


def read_bounded(path: Path, most_mb: int) -> bytes:
    """The whole file, or an error that names it."""
    try:
        if path.stat().st_size > most_mb * 2**20:
            raise InputError(f"{path}: this file is above the limit of {most_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
