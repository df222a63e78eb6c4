"""From a trained network to its weights file, its ONNX model and, if asked, its engine."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn

from training.depth import densenet, mobile
from training.export import export_onnx
from training.run import JobSettings, Run
from training.synthesis import generator
from training.two_image import pyramid
from training.weight_files import Description, load_weights, save_weights
from uw_depth_ros.backends import PRECISIONS
from uw_depth_ros.backends.engine_cache import export_plan
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.tensorrt_library import load_tensorrt
from uw_depth_ros.errors import InputError

_ARCHITECTURES: dict[str, Callable[..., Any]] = {
    mobile.ARCHITECTURE: lambda **shape: mobile.MobileDepth(mobile.MobileShape(**shape)),
    densenet.ARCHITECTURE: lambda **shape: densenet.DenseNetPair(densenet.DenseShape(**shape)),
    generator.ARCHITECTURE: lambda **shape: generator.Generator(generator.GeneratorShape(**shape)),
    pyramid.ARCHITECTURE: lambda size, **shape: pyramid.Pyramid(pyramid.PyramidShape(**shape), size),
}
"""Each makes a network that has a method `graph`."""


@dataclass
class ExportingSettings(JobSettings):
    """What every recipe that ends in a model has."""

    engine: str = "none"
    """fp16 or fp32 also builds a TensorRT engine, for this machine's GPU."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.engine not in ("none", *PRECISIONS):
            raise InputError(f"engine must be one of none, {', '.join(PRECISIONS)}, not {self.engine}")
        if self.engine != "none":
            load_tensorrt()  # fail before the training, not after it


def load_network(weights: Path) -> tuple[Any, Description]:
    tensors, description = load_weights(weights)
    if description.architecture not in _ARCHITECTURES:
        raise InputError(f"{weights}: a {description.architecture} network is not one that a vehicle runs")
    network = _ARCHITECTURES[description.architecture](**description.shape)
    network.load_state_dict(tensors)
    return network.eval(), description


def deliver(name: str, network: nn.Module, description: Description, settings: ExportingSettings, run: Run) -> None:
    """End a training job. The model is made from the saved weights, so the two files agree exactly."""
    if run.is_main:
        weights = run.out / f"{name}.safetensors"
        save_weights(weights, network, description)
        export_weights(weights, settings, run.out)


def export_weights(weights: Path, settings: ExportingSettings, out: Path) -> None:
    network, description = load_network(weights)
    model = out / f"{weights.stem}.onnx"
    export_onnx(network.graph(), description, model)
    print(f"wrote {model}")
    if settings.engine != "none":
        plan = model.with_suffix(f".{settings.engine}.engine")
        print(f"wrote {export_plan(OnnxRuntimeBackend(model).model, settings.engine, print, plan)}")
