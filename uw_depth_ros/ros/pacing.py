"""Keeping up with a camera: the newest frame wins, and rates can be capped."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")


class NewestWorker(Generic[Item]):
    """A thread that works on the newest item offered. Nothing queues, so latency stays flat under overload."""

    def __init__(self, work: Callable[[Item], None]) -> None:
        self._work = work
        self._waiting: Item | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread = ThreadPoolExecutor(1)
        self._outcome = self._thread.submit(self._run)

    def offer(self, item: Item) -> bool:
        """True if this item displaced one that was still waiting."""
        if self._outcome.done():
            self._outcome.result()  # a bug in the thread ends the process, and does not leave it idle
        with self._changed:
            displaced, self._waiting = self._waiting is not None, item
            self._changed.notify()
        return displaced

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.shutdown()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting is not None)
                item, self._waiting = self._waiting, None
            if self._closed or item is None:
                return
            self._work(item)


class RateCap:
    def __init__(self) -> None:
        self._last_due_s = -float("inf")

    def admits(self, rate_hz: float) -> bool:
        """A rate of 0 admits everything."""
        now_s, period_s = time.monotonic(), 1 / rate_hz if rate_hz else 0
        if now_s < self._last_due_s + period_s:
            return False
        # Counting from when it was due keeps the mean rate, though frames arrive on another beat.
        self._last_due_s = max(self._last_due_s + period_s, now_s - period_s / 2)
        return True
