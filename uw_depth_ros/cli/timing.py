"""Timing things side by side."""

import time
from collections.abc import Callable, Mapping

import numpy as np

_TURN_S = 0.2


def time_side_by_side(actions: Mapping[str, Callable[[], object]], seconds: float) -> dict[str, np.ndarray]:
    """Milliseconds for each call. The actions take turns, so that a change in the machine's speed hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(max(1, round(seconds / _TURN_S / len(actions)))):
        for name, action in actions.items():
            action()  # each turn starts warm
            turn_ends = time.perf_counter() + _TURN_S
            while (start := time.perf_counter()) < turn_ends:
                action()
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: np.array(each) for name, each in times.items()}
