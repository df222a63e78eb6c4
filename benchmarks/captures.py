"""The augment service through the real node: its speed beside a 30 Hz camera, and what SIGKILLs leave behind."""

import argparse
import json
import signal
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger

from training.data.dives import DIVE_FOV_DEG
from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.ros.private_graph import Child, PrivateGraph

from rendered_camera import RenderedCamera

_RATE_HZ = 30


class Operator:
    """A camera, a listener, and a caller that asks again as soon as it has its answer."""

    def __init__(self, graph: PrivateGraph, size: tuple[int, int], folder: Path) -> None:
        self._graph, self._folder = graph, folder
        self._camera, self._size = RenderedCamera(graph), size
        self.sent = self.depths = 0
        self.replies: list[tuple[float, Path]] = []
        self._starts = 0
        self._client: Any = None
        self._call: Any = None
        self._subscription: Any = None

    def start_node(self) -> Child:
        """Each has a name of its own, since a killed node's service lingers in the graph."""
        self._starts += 1
        name, node = f"uw_depth_{self._starts}", self._graph.node
        parameters = {"dataset_dir": str(self._folder), "horizontal_fov_deg": DIVE_FOV_DEG, "min_free_mb": 0}
        child = self._graph.start("depth_node", parameters, [f"__node:={name}"])
        if self._starts > 1:
            node.destroy_client(self._client)
            node.destroy_subscription(self._subscription)
        self._client = node.create_client(Trigger, f"/{name}/augment")
        self._subscription = node.create_subscription(Image, f"/{name}/fine/image", self._count, 10)
        before, deadline_s = self.depths, time.monotonic() + 15
        while self.depths == before or not self._client.service_is_ready():
            if child.process.poll() is not None:
                raise SystemExit(child.log)
            if time.monotonic() > deadline_s:
                # After many kills, Fast DDS can loop for ever on a message that it cannot read from shared memory.
                print(f"{name} received nothing, and is started again")
                child.stop(signal.SIGKILL)
                return self.start_node()
            self.fly(0.1, capture=False)
        return child

    def fly(self, seconds: float, capture: bool = True) -> None:
        self._call = None
        self.sent += len(self._camera.send(self._size, _RATE_HZ, seconds, self._ask if capture else None))

    def _ask(self) -> None:
        if self._call is None or self._call.done():
            self._call, asked_s = self._client.call_async(Trigger.Request()), time.monotonic()
            self._call.add_done_callback(lambda done: self._note(done.result(), asked_s))

    def _count(self, _: Image) -> None:
        self.depths += 1

    def _note(self, reply: Trigger.Response, asked_s: float) -> None:
        if not reply.success:
            raise SystemExit(reply.message)
        self.replies.append((time.monotonic() - asked_s, Path(json.loads(reply.message)["original"]).parent))


def speed(operator: Operator, graph: PrivateGraph, seconds: float) -> None:
    operator.start_node()
    graph.spin_for(0.3)
    operator.sent = operator.depths = 0
    operator.fly(seconds)
    graph.spin_for(0.3)
    times_s = [time_s for time_s, _ in operator.replies]
    print(
        f"{len(times_s)} captures, acknowledged in {np.median(times_s):.2f} s, and {max(times_s):.2f} s at worst; "
        f"{operator.depths} of {operator.sent} depth frames arrived"
    )


def kills(operator: Operator, folder: Path, count: int) -> None:
    rng, in_mid_write = np.random.default_rng(0), 0
    for number in range(count):
        node = operator.start_node()
        operator.fly(rng.uniform(0.2, 1.0))
        # Writing is a small part of a capture's time, so every second kill waits for it.
        deadline_s = time.monotonic() + number % 2 * 0.5
        before = set(folder.glob(".partial/2*"))
        while time.monotonic() < deadline_s and not set(folder.glob(".partial/2*")) - before:
            pass
        time.sleep(rng.uniform(0, 0.003))
        node.stop(signal.SIGKILL)
        in_mid_write += any(folder.glob(".partial/2*"))
    visible = list_captures(folder)
    for capture in visible:
        read_record(capture)
    lost = {path for _, path in operator.replies} - set(visible)
    print(
        f"{count} kills, {in_mid_write} with a write under way: {len(operator.replies)} captures acknowledged, "
        f"{len(lost)} of them lost; all {len(visible)} visible ones are whole"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--kills", type=int, default=0, help="kill the node this many times, and time nothing")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, PrivateGraph() as private_graph:
        pilot = Operator(private_graph, (options.width, options.height), Path(scratch))
        kills(pilot, Path(scratch), options.kills) if options.kills else speed(pilot, private_graph, options.seconds)
