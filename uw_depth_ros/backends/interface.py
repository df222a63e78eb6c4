"""What the core asks of a backend."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

Tensors = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Status:
    name: str
    """What runs the network now."""
    detail: str
    degraded: bool = False
    """Whether there is a GPU that should be running it, and is not."""


class Backend(Protocol):
    @property
    def status(self) -> Status: ...

    def run(self, inputs: Tensors) -> Tensors:
        """Run the network once, from any thread. The caller owns the arrays returned."""

    def close(self) -> None: ...
