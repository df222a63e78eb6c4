"""This folder stands in for pycuda and TensorRT, with ONNX Runtime doing the sums.

It proves the logic around a GPU (contexts, buffers, cache, switch-over, fall-back), and nothing
about a real one. Tests steer it across processes through files in the folder $STAND_IN.
"""

import os
from pathlib import Path


def path(name):
    return Path(os.environ["STAND_IN"], name)


def fault(name):
    return path(name).exists()


def setting(name, default):
    return path(name).read_text() if fault(name) else default
