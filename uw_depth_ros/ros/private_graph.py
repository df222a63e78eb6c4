"""A ROS graph that no one else can see or reach, for the demo, the benchmarks and the tests."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile

from uw_depth_ros.ros.dds import SHARED_MEMORY_ONLY, profile_variables

_WAYS_OUT = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTDDS_BUILTIN_TRANSPORTS", "FASTRTPS_DEFAULT_PROFILES_FILE")
# With these two, ROS adds a loopback transport and a small shared-memory one beside the profile's.
_EXTRA_TRANSPORTS = ("ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE")


@dataclass(frozen=True)
class Child:
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def stop(self, number: int = signal.SIGINT) -> int:
        self.process.send_signal(number)
        try:
            return self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


class PrivateGraph(ExitStack):
    """Shared memory is its only transport, in a domain of its own. It changes this process's environment."""

    def __init__(self, profile: Path = SHARED_MEMORY_ONLY) -> None:
        """Another profile is for a process that has a network namespace of its own."""
        super().__init__()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        for name in (*_WAYS_OUT, *_EXTRA_TRANSPORTS):
            os.environ.pop(name, None)
        os.environ.update(
            profile_variables(profile, os.environ),
            RMW_IMPLEMENTATION="rmw_fastrtps_cpp",
            ROS_DOMAIN_ID=str(120 + os.getpid() % 100),
            ROS_LOG_DIR=str(self._folder),
        )
        context = Context()
        rclpy.init(args=[], context=context)
        self.callback(context.shutdown)
        self.node = rclpy.create_node("observer", context=context)
        self.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self.callback(self._executor.shutdown)

    def start(self, node: str, parameters: Mapping[str, Any] | None = None, remaps: Sequence[str] = ()) -> Child:
        """Run one of this package's nodes in a process of its own."""
        command = [sys.executable, "-m", f"uw_depth_ros.ros.{node}", "--ros-args"]
        for name, value in (parameters or {}).items():
            command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        return self.run([*command, *(word for remap in remaps for word in ("-r", remap))])

    def run(self, command: Sequence[str]) -> Child:
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as log:
            child = Child(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log), Path(log.name))
        self.callback(child.stop)
        return child

    def collect(self, message_type: type, topic: str, qos: QoSProfile | int = 10) -> list[Any]:
        """A list that fills with the topic's messages while the graph spins."""
        messages: list[Any] = []
        self.node.create_subscription(message_type, topic, lambda message: messages.append(message), qos)
        return messages

    def spin_until(self, condition: Callable[[], object], timeout_s: float = 30) -> bool:
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            left_s = deadline_s - time.monotonic()
            if left_s <= 0:
                return False
            self._executor.spin_once(timeout_sec=min(left_s, 0.05))
        return True

    def spin_for(self, seconds: float) -> None:
        self.spin_until(lambda: False, seconds)
