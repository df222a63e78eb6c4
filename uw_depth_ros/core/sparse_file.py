"""STEM.sparse.csv: measured depths at some of a picture's pixels."""

import csv
import re
from itertools import dropwhile
from pathlib import Path

import numpy as np

from uw_depth_ros.core.compressed import Size
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import TABLE_MB, read_bounded

_COLUMNS = ("u", "v", "depth_m")
_DEPTH_HEADING = re.compile(r"depth[ _-]*[(\[]?m\b[)\]]?", re.IGNORECASE)
_NO_VALUE = ("", "-", "n/a", "na", "#n/a", "null")
_FARTHEST_M = 200


def sparse_path(image: Path) -> Path:
    return image.with_name(f"{image.stem}.sparse.csv")


def read_sparse(path: Path, size: Size) -> np.ndarray:
    """Rows of column, row and metres, for a picture of this size. Points without a depth are left out."""
    data = read_bounded(path, TABLE_MB)
    try:
        return _checked(_numbers(data.decode("utf-8-sig")), size)
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text: save it as CSV UTF-8") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error


def _numbers(text: str) -> np.ndarray:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip(" \t,;")]
    lines = list(dropwhile(lambda numbered: not _DEPTH_HEADING.search(numbered[1]), lines))  # titles, and Excel's sep=
    heading = _DEPTH_HEADING.sub("depth_m", lines[0][1].lstrip("# ")) if lines else ""
    delimiter = next((each for each in ";\t," if each in heading), " ")
    rows = csv.reader(
        [heading, *(line.strip(" ") for _, line in lines[1:])], delimiter=delimiter, skipinitialspace=True
    )
    names = [name.strip().lower() for name in next(rows)]
    if any(names.count(name) != 1 for name in _COLUMNS):
        raise InputError(f"a heading line must name the columns {','.join(_COLUMNS)}, each once")
    indices, points = [names.index(name) for name in _COLUMNS], []
    for (number, line), cells in zip(lines[1:], rows, strict=False):
        if line.lstrip().startswith("#"):
            continue
        if len(cells) <= max(indices) or any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(f"line {number} has {len(cells)} values, not {len(names)}")
        try:
            points.append([_number(cells[index]) for index in indices])
        except ValueError as error:
            raise InputError(f"line {number} holds something that is not a number: {line[:60]}") from error
    return np.array(points).reshape(-1, 3)


def _number(cell: str) -> float:
    return np.nan if cell.strip().lower() in _NO_VALUE else float(cell.replace(",", "."))


def _checked(points: np.ndarray, size: Size) -> np.ndarray:
    points = points[np.isfinite(points).all(axis=1) & (points[:, 2] > 0)]
    if not len(points):
        return points
    if ((points[:, :2] < -1) | (points[:, :2] > size)).any(axis=1).mean() > 0.1:
        raise InputError(f"its points lie outside the {size[0]}x{size[1]} picture: were they made at another size?")
    if len(points) > 1 and np.abs(points[:, :2]).max() <= 1:
        raise InputError("u and v must be in pixels, not in shares of the picture")
    if np.median(points[:, 2]) > _FARTHEST_M:
        raise InputError(f"depth_m is mostly above {_FARTHEST_M}: it must be in metres")
    return points
