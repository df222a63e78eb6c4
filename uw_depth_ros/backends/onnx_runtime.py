"""The CPU backend."""

from pathlib import Path

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import (
    Fail,
    InvalidArgument,
    InvalidGraph,
    InvalidProtobuf,
    NoModel,
    NotImplemented,
)

from uw_depth_ros.backends.interface import Status, Tensors
from uw_depth_ros.backends.model_file import Model, find_model
from uw_depth_ros.errors import InputError


def open_session(path: Path, threads: int, graph: bytes | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    # Between frames, idle threads would otherwise spin on cores that the vehicle needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(graph or path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf, NoModel, NotImplemented) as error:
        raise InputError(f"{path}: not a whole ONNX model: {error}") from error


class OnnxRuntimeBackend:
    status = Status("onnxruntime", "on the CPU, as asked")

    def __init__(self, model: str | Path, threads: int = 1) -> None:
        if threads < 1:
            raise InputError(f"threads must be 1 or more, not {threads}")
        path = find_model(model)
        graph = path.read_bytes()
        self._session = open_session(path, threads, graph)
        self.model = Model(
            path,
            graph,
            self._session.get_modelmeta().custom_metadata_map,
            {tensor.name: tuple(tensor.shape) for tensor in self._session.get_inputs()},
            {tensor.name: tuple(tensor.shape) for tensor in self._session.get_outputs()},
        )

    def run(self, inputs: Tensors) -> Tensors:
        return dict(zip(self.model.output_shapes, self._session.run(None, inputs), strict=True))

    def close(self) -> None:
        """Nothing to release: the session goes with the object."""
