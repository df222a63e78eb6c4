"""A model's fp16 graph. TensorRT 11 and TensorRT-RTX take their precision from the graph alone."""

import warnings
from graphlib import TopologicalSorter

import onnx
from onnxruntime.transformers.float16 import convert_float_to_float16

# Sums over a whole picture can overflow fp16, and an exponential turns its rounding into lost depth.
_KEPT_IN_FP32 = ["InstanceNormalization", "ReduceMean", "Exp"]


def to_half_precision(graph: bytes) -> bytes:
    """Inputs and outputs keep their types, so that both precisions are fed alike."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # one for each weight too small for fp16
        model = convert_float_to_float16(onnx.load_from_string(graph), keep_io_types=True, op_block_list=_KEPT_IN_FP32)
    # The converter appends its casts, and ONNX wants each node after those that it reads.
    nodes = list(model.graph.node)
    maker = {name: index for index, node in enumerate(nodes) for name in node.output}
    needs = {index: [maker[name] for name in node.input if name in maker] for index, node in enumerate(nodes)}
    del model.graph.node[:]
    model.graph.node.extend(nodes[index] for index in TopologicalSorter(needs).static_order())
    return model.SerializeToString()
