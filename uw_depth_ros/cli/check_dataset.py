"""uw-depth check-dataset: whether every capture is whole, and a look at them."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from uw_depth_ros.core.capture_record import ORIGINAL
from uw_depth_ros.core.dataset import is_captured, list_captures, read_record
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import read_rgb, read_rgbd, write_rgb
from uw_depth_ros.core.preview import colour_depth, contact_sheet, thumbnail
from uw_depth_ros.errors import InputError, one_line

_SHEET_ROWS, _SHEET_VARIANTS = 12, 6


def run(options: Namespace) -> int:
    if options.sheet and (options.sheet.suffix.lower() not in (".jpg", ".png") or is_captured(options.sheet)):
        raise InputError(f"{options.sheet}: the sheet must be a .jpg or a .png, outside any capture")
    captures, whole = list_captures(options.folder), []
    for capture in captures:
        try:
            read_record(capture)
            whole.append(capture)
        except (InputError, OSError) as error:
            print(f"uw-depth: {one_line(error)}", file=sys.stderr)
    print(f"{len(whole)} of {len(captures)} captures are whole")
    if options.sheet and whole:
        chosen = np.unique(np.linspace(0, len(whole) - 1, _SHEET_ROWS).astype(int))
        write_rgb(options.sheet, contact_sheet([_row(whole[index]) for index in chosen]))
        print(f"wrote {options.sheet}")
    return 0 if len(whole) == len(captures) else 1


def _row(capture: Path) -> list[RgbImage]:
    rgb, depth_m = read_rgbd(capture / ORIGINAL)
    variants = [read_rgb(capture / each["file"]) for each in read_record(capture)["variants"][-_SHEET_VARIANTS:]]
    return [thumbnail(picture) for picture in (rgb, colour_depth(depth_m), *variants)]
