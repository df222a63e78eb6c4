"""Pictures, folders, videos and bags, each read as a series of frames."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NoReturn

import cv2

from uw_depth_ros.core.frame import Frame, Take, Topics
from uw_depth_ros.core.image_files import IMAGE_SUFFIXES, list_images, read_rgb
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.errors import InputError

# By suffix, because FFmpeg would also open a playlist, and with it the network.
_COUNTED_VIDEOS = frozenset({".mp4", ".m4v", ".mov", ".avi"})
_VIDEOS = _COUNTED_VIDEOS | {".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".h264", ".h265"}
_BAGS = frozenset({".bag", ".mcap", ".db3"})


def open_recording(path: Path, topics: Topics | None = None) -> Iterator[Frame]:
    """A wrong path is refused now; what is inside is read as the frames are taken."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() in _BAGS or (
        path.is_dir() and any(file.suffix in (".mcap", ".db3") for file in path.iterdir())
    ):
        from uw_depth_ros.core.bags import bag_frames  # slow to import

        return bag_frames(path, topics or {})
    if path.is_dir():
        return chain.from_iterable([_file_frames(file, path) for file in list_images(path, IMAGE_SUFFIXES | _VIDEOS)])
    return _file_frames(path, path.parent)


def _file_frames(path: Path, folder: Path) -> Iterator[Frame]:
    stem = str(path.relative_to(folder).with_suffix(""))
    if path.suffix.lower() not in _VIDEOS:
        yield Frame(stem, partial(read_rgb, path), path=path)
        return
    try:
        yield from _video_frames(path, stem)
    except InputError as error:
        yield Frame(stem, partial(_fail, error), path=path)  # as one bad frame, so that a folder goes on


def _fail(error: InputError) -> NoReturn:
    raise error


def _video_frames(path: Path, stem: str) -> Iterator[Frame]:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # its complaints name no file; ours do
    video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        declared, index, take = video.get(cv2.CAP_PROP_FRAME_COUNT), 0, Take()
        while (bgr := video.read()[1]) is not None:
            moment = Moment(0, video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
            yield Frame(f"{stem}_{index:06d}", partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB), take, moment)
            index += 1
    finally:
        video.release()
    if not index:
        raise InputError(f"{path}: no frame of this video can be decoded")
    if path.suffix.lower() in _COUNTED_VIDEOS and index < 0.9 * declared:
        raise InputError(f"{path}: the video is cut short, after {index} of its {declared:.0f} frames")
