"""A model: one fixed-shape ONNX file that describes itself in its metadata."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uw_depth_ros.errors import InputError

FORMAT_VERSION = 1
OPSET = 17
SHIPPED = Path(__file__).parent.parent / "models"


@dataclass(frozen=True)
class Model:
    path: Path
    graph: bytes
    metadata: Mapping[str, str]
    input_shapes: Mapping[str, tuple[int, ...]]
    output_shapes: Mapping[str, tuple[int, ...]]

    def __post_init__(self) -> None:
        version = self.metadata.get("format_version")
        if version is None or "kind" not in self.metadata:
            raise InputError(f"{self.path}: this ONNX file has no kind and format_version: export it with uw-train")
        if version != str(FORMAT_VERSION):
            raise InputError(f"{self.path}: model format {version} is unknown to this release: upgrade uw_depth_ros")
        shape = self.input_shapes.get("image", ())
        if len(shape) != 4 or shape[::3] != (1, 3) or not all(isinstance(length, int) for length in shape):
            raise InputError(f"{self.path}: a model needs an input named image, of a fixed shape [1,H,W,3]")

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the input picture."""
        _, height, width, _ = self.input_shapes["image"]
        return width, height

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()

    def require(self, kind: str, inputs: Sequence[set[str]], outputs: set[str]) -> None:
        """The model must take one of these sets of inputs."""
        if self.metadata["kind"] != kind:
            raise InputError(f"{self.path}: this is a {self.metadata['kind']} model, not a {kind} model")
        if set(self.input_shapes) not in inputs:
            choices = "; or ".join(", ".join(sorted(names)) for names in inputs)
            raise InputError(f"{self.path}: the inputs of a {kind} model are {choices}")
        width, height = self.size
        shape = (1, 1, height, width) if kind == "depth" else (1, height, width, 3)
        for name in sorted(outputs | self.output_shapes.keys()):
            if self.output_shapes.get(name) != shape:
                raise InputError(f"{self.path}: the model has no output named {name}, of the shape {list(shape)}")


def find_model(name_or_path: str | Path) -> Path:
    """A shipped model by its name, or any file by its path."""
    shipped = {path.stem: path for path in SHIPPED.glob("*.onnx")}
    path = shipped.get(str(name_or_path), Path(os.path.expanduser(name_or_path)))
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such model file; the shipped models are {', '.join(sorted(shipped))}")
    return path


def probe_inputs(input_shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """Inputs on which two runs of one model can be compared: a textured floor that fades into blue water."""
    rng = np.random.default_rng(0)
    _, height, width, _ = input_shapes["image"]
    texture = sum(
        np.kron(rng.normal(0, 18, (height // cell + 1, width // cell + 1)), np.ones((cell, cell)))[:height, :width]
        for cell in (1, 3, 8, 21)
    )
    nearness = np.linspace(0.15, 1, height)[:, None, None]
    picture = nearness * (np.asarray(texture)[..., None] + (130, 140, 110)) + (1 - nearness) * (20, 90, 130)
    inputs = {name: rng.uniform(0.5, 1, shape).astype(np.float32) for name, shape in input_shapes.items()}
    return inputs | {"image": picture.clip(0, 255).astype(np.uint8)[None]}
