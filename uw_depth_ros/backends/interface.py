"""What the core asks of a backend."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

Tensors = Mapping[str, np.ndarray]


class Backend(Protocol):
    @property
    def status(self) -> str:
        """What runs the network now, for logs and diagnostics."""

    def run(self, inputs: Tensors) -> Tensors:
        """Run the network once. The caller owns the arrays returned."""

    def close(self) -> None: ...
