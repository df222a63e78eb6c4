"""A trained network on disk: fp16 safetensors that say what they are and what they learned from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
from torch import Tensor, nn

from uw_depth_ros.atomic import replacing
from uw_depth_ros.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Description:
    architecture: str
    shape: dict[str, Any]
    """The fields of the architecture's settings."""
    recipe: str
    training_data: str


def save_weights(path: Path, network: nn.Module, description: Description) -> None:
    # Vectors stay in fp32: a batch norm's variance can lie outside fp16's range.
    tensors = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    metadata = {"format_version": str(FORMAT_VERSION), "description": json.dumps(asdict(description))}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.torch.save(tensors, metadata))


def load_weights(path: Path, architecture: str | None = None) -> tuple[dict[str, Tensor], Description]:
    if not path.is_file():
        raise InputError(f"{path}: no such weights file")
    try:
        with safetensors.safe_open(path, "pt") as stored:
            metadata, tensors = stored.metadata() or {}, {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise InputError(f"{path}: not a whole safetensors file: {error}") from error
    if metadata.get("format_version") != str(FORMAT_VERSION):
        raise InputError(f"{path}: not weights of format {FORMAT_VERSION}, as uw-train writes them")
    description = Description(**json.loads(metadata["description"]))
    if architecture not in (None, description.architecture):
        raise InputError(f"{path}: holds a {description.architecture} network, not a {architecture} one")
    return tensors, description
