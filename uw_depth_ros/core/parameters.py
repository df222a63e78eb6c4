"""Settings as frozen dataclasses, where each one's type, default, range and help are written once."""

import difflib
import math
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml

from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import SETTINGS_MB, read_bounded

Value = TypeVar("Value", bool, int, float, str, tuple[str, ...])
Settings = TypeVar("Settings")
UNSET = math.nan
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text", tuple: "a list of text"}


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


def changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """Names of other nodes' parameters pass unread, but a near miss of one of these is a mistake."""
    known: dict[str, Field] = {each.name: each for each in fields(settings)}  # type: ignore[arg-type]
    for name in values.keys() - known.keys():
        if close := difflib.get_close_matches(str(name), known, n=1, cutoff=0.8):
            raise InputError(f"there is no parameter {name}: did you mean {close[0]}?")
    changes = {name: _checked(known[name], value) for name, value in values.items() if name in known}
    return replace(settings, **changes)  # type: ignore[type-var]


def read_parameters(path: Path, defaults: Settings) -> Settings:
    """From the node's own parameter file: its sections for every node, and for the one named uw_depth."""
    try:
        sections = list(_sections(yaml.safe_load(read_bounded(path, SETTINGS_MB)), ""))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    shared, own = ([values for name, values in sections if name == node] for node in ("**", "uw_depth"))
    if len(own) > 1 or not shared + own:
        raise InputError(f"{path}: needs one section `/**: ros__parameters:` or `uw_depth: ros__parameters:`")
    try:
        return changed(defaults, {name: value for values in shared + own for name, value in values.items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _sections(tree: object, node: str) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(tree, dict):
        return []
    if isinstance(values := tree.get("ros__parameters"), dict):
        return [(node.rpartition("/")[2], values)]
    return [section for name, branch in tree.items() for section in _sections(branch, str(name))]


def _checked(setting: Any, value: Any) -> Any:
    kind, rule = type(setting.default), setting.metadata["rule"]
    if kind is float and type(value) is int:
        value = float(value)
    if kind is tuple and type(value) in (str, list):
        value = tuple(filter(None, [value] if type(value) is str else value))
    if type(value) is not kind or (kind is tuple and not all(isinstance(each, str) for each in value)):
        raise InputError(f"{setting.name} must be {_KINDS[kind]}, not {value!r}")
    if setting.default is UNSET and math.isnan(value):
        return UNSET
    if rule.choices and value not in rule.choices:
        raise InputError(f"{setting.name} must be one of {rule.constraint}, not {value!r}")
    if rule.limits and not rule.limits[0] <= value <= rule.limits[1]:
        raise InputError(f"{setting.name} must be from {rule.constraint}, not {value}")
    return value
