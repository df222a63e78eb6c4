"""The one ONNX exporter. It writes a file only if ONNX Runtime reproduces torch's output from it."""

import io
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import nn

from training.weight_files import Description
from uw_depth_ros.atomic import replacing
from uw_depth_ros.backends.model_file import FORMAT_VERSION, OPSET, probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.errors import InputError


@dataclass(frozen=True)
class Graph:
    """A module as a vehicle runs it: a uint8 picture in, normalisation inside."""

    module: nn.Module
    kind: str
    input_shapes: Mapping[str, tuple[int, ...]]
    output_names: tuple[str, ...]


def export_onnx(graph: Graph, description: Description, path: Path) -> None:
    inputs = probe_inputs(graph.input_shapes)
    tensors = tuple(torch.from_numpy(array) for array in inputs.values())
    module = graph.module.cpu().eval()
    stream = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's notes on fixed shapes, which are intended
        expected = module(*tensors)
        # The tracing exporter, because the dynamo one writes opset 18 whatever it is asked for.
        torch.onnx.export(
            module,
            tensors,
            stream,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(graph.output_names),
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(stream.getvalue())
    if (opsets := [entry.version for entry in model.opset_import]) != [OPSET]:
        raise InputError(f"torch {torch.__version__} wrote opset {opsets}, and TensorRT 8.6 needs {OPSET}")
    for output, value in zip(model.graph.output, expected, strict=True):
        for dimension, length in zip(output.type.tensor_type.shape.dim, value.shape, strict=True):
            dimension.dim_value = length
    metadata = {"kind": graph.kind, "format_version": str(FORMAT_VERSION)}
    onnx.helper.set_model_props(
        model, metadata | {"recipe": description.recipe, "training_data": description.training_data}
    )
    onnx.checker.check_model(model)

    with replacing(path) as scratch:
        onnx.save(model, scratch)
        outputs = OnnxRuntimeBackend(scratch).run(inputs)
        for name, value in zip(graph.output_names, expected, strict=True):
            # An 8-bit picture may round the other way.
            tolerance = 1 if value.dtype == torch.uint8 else 1e-3
            if not np.allclose(outputs[name].astype(float), value.numpy(), rtol=1e-3, atol=tolerance):
                raise InputError(f"{path} was not written: its output {name} differs from torch's")
