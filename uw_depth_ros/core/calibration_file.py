"""The YAML file that ROS's camera_calibration writes, or OpenCV's with the same keys."""

from pathlib import Path
from typing import Any

import yaml

from uw_depth_ros.core.camera import Camera
from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import SETTINGS_MB, read_bounded


def read_calibration(path: Path) -> Camera:
    data = read_bounded(path, SETTINGS_MB).replace(b"%YAML:1.0", b"")
    try:
        # This loader builds only text, lists and mappings, whatever tags OpenCV has put on them.
        fields = yaml.load(data, yaml.BaseLoader) or {}
        return Camera.from_matrix(
            (int(float(fields["image_width"])), int(float(fields["image_height"]))),
            _numbers(fields, "camera_matrix"),
            _numbers(fields, "distortion_coefficients"),
            str(fields.get("distortion_model", "")),
        )
    except KeyError as error:
        raise InputError(f"{path}: the calibration has no {error.args[0]}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (yaml.YAMLError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: not a camera_calibration YAML file: {error}") from error


def _numbers(fields: dict[str, Any], name: str) -> list[float]:
    matrix = fields[name]
    if not isinstance(matrix["data"], list):
        raise InputError(f"the data of {name} must be a list in square brackets")
    numbers = [float(number) for number in matrix["data"]]
    if "rows" in matrix and len(numbers) != (stated := int(matrix["rows"]) * int(matrix["cols"])):
        raise InputError(f"{name} has {len(numbers)} numbers, but its rows and cols make {stated}: is a comma a point?")
    return numbers
