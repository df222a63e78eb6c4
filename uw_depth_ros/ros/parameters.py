"""A settings dataclass as a node's ROS parameters."""

from collections.abc import Callable
from dataclasses import fields
from typing import Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from uw_depth_ros.core.parameters import changed
from uw_depth_ros.errors import InputError, one_line

Settings = TypeVar("Settings")


class Parameters(Generic[Settings]):
    """Declares the settings on a node that was made with automatically_declare_parameters_from_overrides."""

    def __init__(self, node: Node, defaults: Settings) -> None:
        rules = {each.name: each.metadata["rule"] for each in fields(defaults)}  # type: ignore[arg-type]
        given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
        self.current = changed(defaults, given)
        self.when_set: dict[str, Callable[[Settings], None]] = {}
        """Called before the named parameter is set, even to the same value. An InputError refuses the change."""
        for name in given.keys() - rules.keys() - {"use_sim_time", "start_type_description_service"}:
            # Not an error: a file for all of a vehicle's nodes holds other nodes' parameters too.
            node.get_logger().warning(f"ignoring the unknown parameter {name}")
        for name, rule in rules.items():
            if node.has_parameter(name):
                node.undeclare_parameter(name)
            # Dynamic typing lets 80 stand for 80.0; `changed` does the type checking.
            descriptor = ParameterDescriptor(
                description=rule.help,
                additional_constraints=rule.constraint,
                read_only=not rule.live,
                dynamic_typing=True,
            )
            value = getattr(self.current, name)
            # ROS cannot tell an empty list's type.
            node.declare_parameter(name, [*value] or [""] if isinstance(value, tuple) else value, descriptor, True)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {each.name: each.value for each in parameters}
        try:
            settings = changed(self.current, values)
            for name in values.keys() & self.when_set.keys():
                self.when_set[name](settings)
        except (InputError, OSError) as error:
            return SetParametersResult(successful=False, reason=one_line(error))
        self.current = settings
        return SetParametersResult(successful=True)
