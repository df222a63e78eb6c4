"""dvl_range_node: a DVL driver's own message as a sensor_msgs/Range, with no altitude while it has no lock."""

import math
import sys
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Range

from uw_depth_ros.core.parameters import parameter
from uw_depth_ros.errors import InputError
from uw_depth_ros.ros.parameters import Parameters
from uw_depth_ros.ros.process import run_node


@dataclass(frozen=True)
class DvlSettings:
    message_type: str = parameter("dvl_msgs/msg/DVL", "The driver's type, as `ros2 topic type` prints it.")
    altitude_field: str = parameter("altitude", "Its field for the altitude, in metres.")
    valid_field: str = parameter("velocity_valid", "Its field that is true while there is a lock.")
    max_range_m: float = parameter(50.0, "The DVL's greatest altitude.", limits=(1, 1000))


class DvlRangeNode(Node):
    def __init__(self) -> None:
        super().__init__("dvl_range", automatically_declare_parameters_from_overrides=True)
        self._settings = settings = Parameters(self, DvlSettings()).current
        package, *_, name = [*settings.message_type.split("/"), ""][:3]
        try:
            message_type = getattr(import_module(f"{package}.msg"), name)
        except (ImportError, AttributeError, TypeError) as error:
            raise InputError(f"no message type {settings.message_type}: source the DVL driver's workspace") from error
        for field in ("header", settings.altitude_field, settings.valid_field):
            if field not in message_type.get_fields_and_field_types():
                raise InputError(f"{settings.message_type} has no field {field}")
        self._range = self.create_publisher(Range, "range", 10)
        self.create_subscription(message_type, "dvl", self._on_dvl, qos_profile_sensor_data)

    def _on_dvl(self, dvl: Any) -> None:
        settings = self._settings
        # One driver repeats its last altitude after losing lock.
        altitude_m = float(getattr(dvl, settings.altitude_field)) if getattr(dvl, settings.valid_field) else math.nan
        self._range.publish(Range(header=dvl.header, min_range=0.05, max_range=settings.max_range_m, range=altitude_m))


def main() -> int:
    return run_node("dvl_range_node", DvlRangeNode)


if __name__ == "__main__":
    sys.exit(main())
