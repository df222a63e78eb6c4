"""The YAML file that ROS's camera_calibration writes."""

from pathlib import Path

import yaml

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.errors import InputError


def read_calibration(path: Path) -> Camera:
    try:
        fields = yaml.safe_load(path.read_bytes()) or {}
        return Camera.from_matrix(
            (int(fields["image_width"]), int(fields["image_height"])),
            [float(number) for number in fields["camera_matrix"]["data"]],
            [float(number) for number in fields["distortion_coefficients"]["data"]],
            str(fields.get("distortion_model") or ""),
        )
    except KeyError as error:
        raise InputError(f"{path}: the calibration has no {error.args[0]}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a camera_calibration YAML file: {error}") from error
