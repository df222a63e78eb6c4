"""One picture of a recording."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.moment import Moment
from uw_depth_ros.core.sensors import Sensors

Topics = Mapping[str, str]
"""What to read from a bag: `image`, or a sensor's name, to its topic. Empty takes the only one of its type."""


@dataclass(frozen=True, eq=False)
class Take:
    """Frames that follow one another share this: those of one video or one bag."""

    sensors: Sensors = field(default_factory=Sensors)
    """The readings recorded up to the frame last read."""


@dataclass(frozen=True)
class Frame:
    stem: str
    """A name for files made from it, with the subfolders that it was found in."""
    read: Callable[[], RgbImage]
    """Decoding waits until here, so that one bad frame does not end the recording."""
    take: Take | None = None
    """None for a still picture, which has no moment either."""
    moment: Moment = field(default_factory=lambda: Moment(0, 0.0))
    frame_id: str = ""
    camera: Camera | None = None
    path: Path | None = None
