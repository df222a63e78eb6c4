"""One picture of a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage


@dataclass(frozen=True)
class Frame:
    stem: str
    """A name for files made from it, with the subfolders that it was found in."""
    read: Callable[[], RgbImage]
    """Decoding waits until here, so that one bad frame does not end the recording."""
    time_s: float | None = None
    camera: Camera | None = None
    path: Path | None = None
