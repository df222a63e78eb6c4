"""As strict as CUDA: calls need a current context, and a stream's work is done only once it is waited for."""

import itertools
import threading

import numpy as np
from faults import fault, path, setting

live, streams = {}, {}
_addresses = itertools.count(1)
_thread = threading.local()


class Error(Exception):
    pass


def pushed():
    return getattr(_thread, "pushed", 0)


def require_context():
    assert pushed(), "no context is current on this thread"
    if fault("gpu_lost"):
        raise Error("unspecified launch failure")


def init():
    if fault("no_gpu"):
        raise Error("cuInit failed: no CUDA-capable device is detected")


class Device:
    def __init__(self, index):
        assert index == 0

    def name(self):
        return setting("gpu_name", "Stand-in")

    def compute_capability(self):
        return 8, 7

    def retain_primary_context(self):
        return Context()


class Context:
    def push(self):
        _thread.pushed = pushed() + 1

    @staticmethod
    def pop():
        _thread.pushed -= 1


class Stream:
    def __init__(self):
        require_context()
        self.handle = next(_addresses)
        self.work = streams[self.handle] = []

    def is_done(self):
        require_context()
        while self.work and not fault("gpu_hung"):
            self.work.pop(0)()
        return not self.work


class Allocation(bytearray):
    def __init__(self, size):
        require_context()
        super().__init__(size)
        self.address = next(_addresses)
        live[self.address] = self

    def __int__(self):
        return self.address

    def free(self):
        require_context()
        if fault("gpu_hung"):
            path("blocked_in_free").touch()
        del live[self.address]


mem_alloc = Allocation


def pagelocked_empty(shape, dtype):
    return np.ndarray(shape, dtype, Allocation(int(np.prod(shape)) * np.dtype(dtype).itemsize))


def memcpy_htod_async(device, host, stream):
    _copy(device, host.base, stream)


def memcpy_dtoh_async(host, device, stream):
    _copy(host.base, device, stream)


def _copy(target, source, stream):
    require_context()
    assert int(target) in live, "not pinned or device memory"
    assert int(source) in live, "not pinned or device memory"
    stream.work.append(lambda: memoryview(target).__setitem__(slice(None), source))
