"""The augment service through the real node: its speed beside a 30 Hz camera, and what SIGKILLs leave behind."""

import argparse
import json
import signal
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from training.data.dives import DIVE_FOV_DEG, dive
from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.ros.conversions import image_message
from uw_depth_ros.ros.private_graph import Child, PrivateGraph

_RATE_HZ = 30


class Operator:
    """A camera, a listener, and a caller that asks again as soon as it has its answer."""

    def __init__(self, graph: PrivateGraph, size: tuple[int, int], folder: Path) -> None:
        self._graph, self._folder = graph, folder
        noise = np.random.default_rng(0).normal(0, 2, (size[1], size[0], 3))  # as costly to compress as a camera's
        pictures = (cv2.add(cv2.resize(rgb, size), noise, dtype=cv2.CV_8U) for rgb, _ in dive(4, (640, 360)))
        self._frames = [image_message(rgb, "rgb8", Header(frame_id="camera")) for rgb in pictures]
        self._camera = graph.node.create_publisher(Image, "/image", 2)
        self.sent = self.depths = 0
        self.replies: list[tuple[float, Path]] = []
        self._starts = 0
        self._client: Any = None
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
        start_s, call = time.monotonic(), None
        for index in range(max(1, round(seconds * _RATE_HZ))):
            if capture and (call is None or call.done()):
                call, asked_s = self._client.call_async(Trigger.Request()), time.monotonic()
                call.add_done_callback(lambda done, asked_s=asked_s: self._note(done.result(), asked_s))
            frame = self._frames[index % len(self._frames)]
            frame.header.stamp = self._graph.node.get_clock().now().to_msg()
            self._camera.publish(frame)
            self.sent += 1
            self._graph.spin_for(start_s + (index + 1) / _RATE_HZ - time.monotonic())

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
