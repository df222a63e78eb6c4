"""ROS parameters from a frozen dataclass, where each one's type, default, range and help are written once."""

import difflib
from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from uw_depth_ros.errors import InputError

Value = TypeVar("Value", bool, int, float, str)
Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Rule:
    help: str
    choices: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    live: bool = False
    """Whether it may be set while the node runs."""

    @property
    def constraint(self) -> str:
        return f"{self.limits[0]:g} to {self.limits[1]:g}" if self.limits else ", ".join(self.choices)


def parameter(default: Value, help: str, **rule: Any) -> Value:
    return field(default=default, metadata={"rule": Rule(help, **rule)})


class Parameters(Generic[Settings]):
    """Declares the settings on a node that was made with automatically_declare_parameters_from_overrides."""

    def __init__(self, node: Node, defaults: Settings) -> None:
        self._fields: dict[str, Field] = {each.name: each for each in fields(defaults)}  # type: ignore[arg-type]
        given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
        for name in given.keys() - self._fields.keys() - {"use_sim_time", "start_type_description_service"}:
            if close := difflib.get_close_matches(name, self._fields, n=1, cutoff=0.75):
                raise InputError(f"there is no parameter {name}: did you mean {close[0]}?")
            # Not an error: a file for all of a vehicle's nodes holds other nodes' parameters too.
            node.get_logger().warning(f"ignoring the unknown parameter {name}")
        self.current = self._changed(defaults, given)
        for name, each in self._fields.items():
            rule = each.metadata["rule"]
            if node.has_parameter(name):
                node.undeclare_parameter(name)
            # Dynamic typing lets 80 stand for 80.0; `_checked` does the type checking.
            descriptor = ParameterDescriptor(
                description=rule.help,
                additional_constraints=rule.constraint,
                read_only=not rule.live,
                dynamic_typing=True,
            )
            node.declare_parameter(name, getattr(self.current, name), descriptor, ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            self.current = self._changed(self.current, {each.name: each.value for each in parameters})
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _changed(self, settings: Settings, values: dict[str, Any]) -> Settings:
        changes = {name: _checked(self._fields[name], value) for name, value in values.items() if name in self._fields}
        return replace(settings, **changes)  # type: ignore[type-var]


def _checked(setting: Field, value: Any) -> Any:
    kind, rule = type(setting.default), setting.metadata["rule"]
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
        raise InputError(f"{setting.name} must be {wanted}, not {value!r}")
    if rule.choices and value not in rule.choices:
        raise InputError(f"{setting.name} must be one of {rule.constraint}, not {value!r}")
    if rule.limits and not rule.limits[0] <= value <= rule.limits[1]:
        raise InputError(f"{setting.name} must be from {rule.constraint}, not {value}")
    return value
