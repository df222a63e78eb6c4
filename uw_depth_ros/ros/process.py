"""A node's life as a process: start, spin, and a clean exit on SIGINT or SIGTERM."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from uw_depth_ros.errors import InputError, exit_status
from uw_depth_ros.ros.dds import dds_defaults

_GRACE_S = 1.0
_BAD_ARGUMENTS = (
    rclpy_implementation.RCLError,
    rclpy_implementation.RCLInvalidROSArgsError,
    rclpy_implementation.UnknownROSArgsError,
    InvalidParameterTypeException,
)


class Finished(Exception):
    """Raised from a callback by a node whose work is done."""


def run_node(program: str, make_node: Callable[[], Node], busy: Callable[[Any], bool] = lambda _: False) -> int:
    """After a signal, a node that is busy gets a moment more."""
    return exit_status(program, lambda: _spin(make_node, busy))


def every(node: Node, period_s: float, callback: Callable[[], None]) -> None:
    """A timer on the steady clock, so that it runs though simulated time is paused or jumps."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def _spin(make_node: Callable[[], Node], busy: Callable[[Any], bool]) -> None:
    os.environ.update(dds_defaults(os.environ))
    with ExitStack() as cleanup, suppress(Finished, KeyboardInterrupt):
        _on_signals(signal.default_int_handler)  # starting can take minutes, when it builds an engine
        try:
            # rclpy's own handlers shut the context down under a thread that may still be publishing.
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            cleanup.callback(rclpy.shutdown)
            node = make_node()
        except _BAD_ARGUMENTS as error:
            raise InputError(f"bad ROS arguments: {error}") from error
        cleanup.callback(node.destroy_node)
        signals: list[int] = []
        _on_signals(lambda number, _: signals.append(number))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        cleanup.callback(executor.shutdown, timeout_sec=0)  # Humble's would wait for ever on an unanswered request
        while not signals:
            executor.spin_once(timeout_sec=0.2)
        deadline_s = time.monotonic() + _GRACE_S
        while busy(node) and time.monotonic() < deadline_s:
            executor.spin_once(timeout_sec=0.02)


def _on_signals(handler: Callable[[int, Any], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
