"""What a capture's JSON says about its frame."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.sounding import Sounding

ORIGINAL = "original.png"
_MOST_POINTS = 5000


@dataclass(frozen=True)
class Observed:
    """What the vehicle measured at a frame."""

    camera: Camera | None
    sounding: Sounding | None
    points: np.ndarray
    """Rows of column, row and depth, on the original's pixels."""

    def to_record(self) -> dict[str, Any]:
        return {
            "intrinsics": self.camera and asdict(self.camera),
            "range": self.sounding and asdict(self.sounding),
            "sparse_points": self.points[:: len(self.points) // _MOST_POINTS + 1].round(4).tolist(),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Observed":
        camera, sounding = record["intrinsics"], record["range"]
        points = np.array(record["sparse_points"], float).reshape(-1, 3)
        return cls(camera and Camera(**camera), sounding and Sounding(**sounding), points)
