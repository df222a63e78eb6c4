"""A plan here is a line naming the version and GPU, then the ONNX graph."""

import time
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import onnxruntime
from faults import fault, path, setting
from pycuda import driver

__version__ = setting("version", "10.3.0")
_OLD = __version__.startswith("8")
NetworkDefinitionCreationFlag = IntEnum("Flag", {"EXPLICIT_BATCH": 0} if _OLD else {"STRONGLY_TYPED": 1})
BuilderFlag = SimpleNamespace(**({"FP16": "FP16"} if _OLD else {}))
OnnxParserFlag = SimpleNamespace(NATIVE_INSTANCENORM="NATIVE_INSTANCENORM")
DataType = SimpleNamespace(UINT8="tensor(uint8)", FLOAT="tensor(float)")
TensorIOMode = SimpleNamespace(INPUT="in", OUTPUT="out")


class ILogger:
    Severity = IntEnum("Severity", {"ERROR": 1})


def _stamp():
    return f"{__version__} {setting('driver', '')}\n".encode()


class _Config:
    def __init__(self):
        self.flags = []
        self.set_flag = self.flags.append

    def create_timing_cache(self, saved):
        return SimpleNamespace(saved=saved, serialize=lambda: saved + b"t")

    def set_timing_cache(self, cache, ignore_mismatch):
        return set(cache.saved) <= set(b"t")


class Builder:
    create_builder_config = _Config

    def __init__(self, logger):
        self._logger = logger

    def create_network(self, flags):
        return SimpleNamespace(flags=flags)

    def build_serialized_network(self, network, config):
        with path("builds").open("a") as builds:
            print(network.flags, *config.flags, file=builds)
        while fault("slow_build"):
            time.sleep(0.02)
        if fault("build_fails"):
            return self._logger.log(ILogger.Severity.ERROR, "out of memory")
        return _stamp() + network.graph


class OnnxParser:
    def __init__(self, network, logger):
        self._network, self.set_flag = network, [].append

    def parse(self, graph):
        self._network.graph = graph
        return True


class Runtime:
    def __init__(self, logger):
        self._logger = logger

    def deserialize_cuda_engine(self, plan):
        driver.require_context()
        if not plan.startswith(_stamp()):
            return self._logger.log(ILogger.Severity.ERROR, "the plan is for another device")
        return _Engine(plan.removeprefix(_stamp()))


class _Engine:
    def __init__(self, graph):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(graph, options)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tensors = {each.name: each for each in self._session.get_outputs() + self._session.get_inputs()}
        self._arrays = {}
        self.num_io_tensors = len(self._tensors)

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_shape(self, name):
        return self._tensors[name].shape

    def get_tensor_dtype(self, name):
        return self._tensors[name].type

    def get_tensor_mode(self, name):
        return "in" if name in self._inputs else "out"

    def create_execution_context(self):
        return self

    def set_tensor_address(self, name, address):
        dtype = np.uint8 if self.get_tensor_dtype(name) == DataType.UINT8 else np.float32
        self._arrays[name] = np.ndarray(self.get_tensor_shape(name), dtype, driver.live[address])
        return True

    def execute_async_v3(self, stream_handle):
        driver.require_context()
        driver.streams[stream_handle].append(self._compute)
        return True

    def _compute(self):
        outputs = self._session.run(None, {name: self._arrays[name] for name in self._inputs})
        for name, values in zip(self._tensors, outputs, strict=False):
            self._arrays[name][...] = values * float(setting("gain", 1))
