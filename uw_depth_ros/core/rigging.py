"""How the camera and its sensors sit on the vehicle. The base frame's x is forward, y left and z up."""

import math
from dataclasses import dataclass, replace

import numpy as np

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.compressed import Size
from uw_depth_ros.core.parameters import UNSET, parameter
from uw_depth_ros.errors import InputError

_METRES = {"limits": (-20, 20), "live": True}


@dataclass(frozen=True)
class Rigging:
    horizontal_fov_deg: float = parameter(
        0.0, "The field of view in water, or in air with flat_port. 0 uses CameraInfo.", limits=(0, 170), live=True
    )
    flat_port: bool = parameter(False, "The camera was calibrated in air, and looks through a flat port.", live=True)
    mask: str = parameter("", "A picture of the camera's shape: black on the vehicle's own parts, white elsewhere.")
    temporal_filter: bool = parameter(True, "Steady the depth with that of the frames before.", live=True)
    camera_pitch_deg: float = parameter(
        UNSET, "How far the camera looks down: 0 is ahead, 90 straight down.", limits=(-90, 90), live=True
    )
    tilt_topic: str = parameter("", "A std_msgs/Float32 topic that gives camera_pitch_deg as it changes.")
    imu_topic: str = parameter("", "A sensor_msgs/Imu topic with the base frame's attitude. Empty takes it as level.")
    camera_x_m: float = parameter(0.0, "The camera's place, ahead of the base frame.", **_METRES)
    camera_y_m: float = parameter(0.0, "To its left.", **_METRES)
    camera_z_m: float = parameter(0.0, "Above it.", **_METRES)
    range_sensor: str = parameter("none", "Which way the range sensor points.", choices=("none", "forward", "down"))
    range_x_m: float = parameter(0.0, "The range sensor's place, ahead of the base frame.", **_METRES)
    range_y_m: float = parameter(0.0, "To its left.", **_METRES)
    range_z_m: float = parameter(0.0, "Above it.", **_METRES)
    range_beam_deg: float = parameter(
        0.0, "The beam's full width. 0 uses the message's field_of_view.", limits=(0, 90), live=True
    )

    def __post_init__(self) -> None:
        if self.horizontal_fov_deg:
            Camera.from_fov((1, 1), self.horizontal_fov_deg)  # refuses radians
        if self.range_sensor != "none" and self.range_from_camera_m.any() and not self.knows_pitch:
            raise InputError("the range sensor lies away from the camera: pass camera_pitch_deg or tilt_topic too")

    @property
    def knows_pitch(self) -> bool:
        return bool(self.tilt_topic) or not math.isnan(self.camera_pitch_deg)

    @property
    def camera_m(self) -> np.ndarray:
        return np.array([self.camera_x_m, self.camera_y_m, self.camera_z_m])

    @property
    def range_from_camera_m(self) -> np.ndarray:
        return np.array([self.range_x_m, self.range_y_m, self.range_z_m]) - self.camera_m

    def lens(self, calibration: Camera | None, size: Size) -> Camera | None:
        """The camera as it sees in water, for a picture of this size."""
        camera = Camera.from_fov(size, self.horizontal_fov_deg) if self.horizontal_fov_deg else calibration
        return camera and replace(camera.for_image(size), flat_port=self.flat_port)


@dataclass(frozen=True)
class Pose:
    """The camera's turn at one moment."""

    pitch_deg: float
    up: tuple[float, float, float] = (0.0, 0.0, 1.0)
    """Against gravity, in the base frame."""

    @property
    def optical_to_base(self) -> np.ndarray:
        sine, cosine = math.sin(math.radians(self.pitch_deg)), math.cos(math.radians(self.pitch_deg))
        return np.array([[0, -sine, cosine], [-1, 0, 0], [0, -cosine, -sine]])

    @property
    def base_to_level(self) -> np.ndarray:
        """To the frame that has the vehicle's heading, and neither roll nor pitch."""
        x, y, z = self.up
        across = math.hypot(y, z) or 1e-9
        return np.array([[across, -x * y / across, -x * z / across], [0, z / across, -y / across], self.up])
