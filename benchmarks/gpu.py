"""Each shipped model's engine beside the CPU, torch in fp16, and Depth Anything V2 Small. Copies are included."""

import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial

import numpy as np
import torch
from depth_anything import INPUT_SHAPE, DepthAnythingSmall

from training.delivery import load_network
from training.recipe import SHIPPED_WEIGHTS
from uw_depth_ros.backends import PRECISIONS
from uw_depth_ros.backends.interface import Tensors
from uw_depth_ros.backends.model_file import SHIPPED, probe_inputs
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.backends.selection import select_backend
from uw_depth_ros.backends.verified_engine import difference
from uw_depth_ros.cli.timing import time_side_by_side
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.errors import exit_status

_HEADINGS = ("model", "engine", "median difference", "engine ms", "torch fp16 ms", "x", "Depth Anything fp16 ms", "x")


def in_torch(network: torch.nn.Module, inputs: Tensors, device: str) -> Callable[[], object]:
    network = network.to(device).half()
    pinned = [torch.from_numpy(array) for array in inputs.values()]
    if device == "cuda":
        pinned = [tensor.pin_memory() for tensor in pinned]

    def run() -> object:
        with torch.inference_mode(), torch.autocast(device, torch.float16):
            outputs = network(*(tensor.to(device, non_blocking=True) for tensor in pinned))
        return [output.cpu() for output in outputs]

    return run


def compare(device: str = "cuda", seconds: float = 4) -> None:
    torch.backends.cudnn.benchmark = True
    reference = in_torch(DepthAnythingSmall(), {"pixels": np.zeros(INPUT_SHAPE, np.float16)}, device)
    rows = []
    for path in sorted(SHIPPED.glob("*.onnx")):
        cpu = OnnxRuntimeBackend(path)
        probe = probe_inputs(cpu.model.input_shapes)
        same = in_torch(load_network(SHIPPED_WEIGHTS / f"{path.stem}.safetensors")[0].graph().module, probe, device)
        for precision in PRECISIONS:
            with closing(select_backend("tensorrt", cpu, precision)) as engine:
                median = difference(engine.run(probe), cpu.run(probe))[0]
                actions: dict[str, Callable[[], object]] = {
                    "engine": partial(engine.run, probe),
                    "torch": same,
                    "reference": reference,
                }
                engine_ms, *others_ms = map(np.median, time_side_by_side(actions, seconds).values())
            others = [cell for ms in others_ms for cell in (f"{ms:.2f}", f"{ms / engine_ms:.1f}")]
            rows.append([path.stem, engine.status.detail, f"{median:.3%}", f"{engine_ms:.2f}", *others])
    print(markdown_table(_HEADINGS, rows))


if __name__ == "__main__":
    sys.exit(exit_status("benchmarks/gpu.py", compare))
