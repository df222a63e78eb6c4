"""The one checkpoint format: everything that a run needs to go on as if it had not stopped."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import torch

from uw_depth_ros.atomic import replacing
from uw_depth_ros.errors import InputError

FORMAT_VERSION = 1


class Stateful(Protocol):
    def state_dict(self) -> Any: ...

    def load_state_dict(self, state: Any, /) -> Any: ...


def save_checkpoint(path: Path, step: int, parts: Mapping[str, Stateful]) -> None:
    states = {name: part.state_dict() for name, part in parts.items()}
    with replacing(path) as scratch, scratch.open("wb") as stream:
        torch.save({"format_version": FORMAT_VERSION, "step": step, "states": states}, stream)


def load_checkpoint(path: Path, parts: Mapping[str, Stateful]) -> int:
    """Restore the parts, and return the number of steps done."""
    try:
        # weights_only admits tensors and plain values, and nothing that can run code.
        saved = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError) as error:
        raise InputError(f"{path}: not a whole checkpoint ({type(error).__name__})") from error
    if not isinstance(saved, dict) or saved.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: not a checkpoint of format {FORMAT_VERSION}")
    for name, part in parts.items():
        if name not in saved["states"]:
            raise InputError(f"{path}: this checkpoint is of another recipe, with no {name}")
        if saved["states"][name]:  # only fp16 has a loss scale, and a run may change its precision
            part.load_state_dict(saved["states"][name])
    return int(saved["step"])
