"""The node through a long, bad dive, with every output subscribed and captures on. Exits with 1 if it wears.

It runs in network and mount namespaces of its own, which reach nothing, and which end with it.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan, PointCloud2, Range
from std_srvs.srv import Trigger

from uw_depth_ros.core.dataset import list_captures, read_record
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.ros.dds import LARGE_MESSAGES
from uw_depth_ros.ros.private_graph import Child, PrivateGraph

from rendered_camera import RenderedCamera, latencies_ms

_OUTPUTS = {
    **{f"{level}/image": Image for level in ("coarse", "fine")},
    **{f"{level}/camera_info": CameraInfo for level in ("coarse", "fine")},
    **{f"{level}/points": PointCloud2 for level in ("coarse", "fine")},
    "fine/uncertainty": Image,
    "preview/compressed": CompressedImage,
    "augment/preview": Image,
    "scan": LaserScan,
    "range_ahead": Range,
}
_HD, _FULL_HD, _VGA = (1280, 720), (1920, 1080), (640, 480)
_LINK = "10mbit"
_OWN_SHARED_MEMORY = 'ip link set lo up && mount -t tmpfs none /dev/shm && exec "$@"'
_MOST_GROWTH_MB, _MOST_DRIFT, _LEAST_DELIVERED = 10, 1.25, 0.9


@dataclass(frozen=True)
class Round:
    delivered: float
    median_ms: float
    p95_ms: float
    resident_mb: float
    threads: int
    descriptors: int


def isolated(*arguments: str, as_root: bool = False) -> list[str]:
    """The command for this script, with a network and shared memory of its own."""
    unshare = ["unshare", "--net", "--mount", *["--map-root-user"] * as_root]
    return [*unshare, "sh", "-c", _OWN_SHARED_MEMORY, "-", sys.executable, __file__, *arguments]


def listen() -> None:
    """A subscriber, as rviz's is, that prints a line for each message."""
    print("waiting", flush=True)
    while not subprocess.check_output(["ip", "route", "show", "default"]):  # DDS lists the interfaces only once
        time.sleep(0.1)
    rclpy.init(args=[])
    node = rclpy.create_node(f"listener_{os.getpid()}")
    for name in ("fine/points", "fine/image", "preview/compressed"):
        node.create_subscription(_OUTPUTS[name], f"/uw_depth/{name}", lambda _, name=name: print(name, flush=True), 5)
    rclpy.spin(node)


def topside(graph: PrivateGraph) -> Child:
    """A listener at the far end of a thin tether."""
    child = graph.run(isolated("--role", "listener"))
    if not graph.spin_until(lambda: "waiting" in child.log):
        raise SystemExit(child.log)
    inside = ["nsenter", "--net", "--target", str(child.process.pid)]
    subprocess.run(["ip", "link", "set", "topside", "netns", str(child.process.pid)], check=True)
    _configure("topside", "192.0.2.2", inside)
    return child


def _configure(device: str, address: str, prefix: Sequence[str] = ()) -> None:
    for command in (
        f"ip address add {address}/24 dev {device}",
        f"ip link set {device} up",
        f"tc qdisc add dev {device} root tbf rate {_LINK} burst 128k latency 300ms",
        f"ip route add default dev {device}",
    ):
        subprocess.run([*prefix, *command.split()], check=True)


def fly(graph: PrivateGraph, dataset: Path, rounds: int, round_s: float) -> list[str]:
    """Returns what went wrong."""
    outputs = {name: latencies_ms(graph, kind, f"/uw_depth/{name}") for name, kind in _OUTPUTS.items()}
    latencies_ms(graph, DiagnosticArray, "/diagnostics")
    far, stalling = topside(graph), graph.run([sys.executable, __file__, "--role", "listener"])
    parameters = {"dataset_dir": str(dataset), "capture_period_s": 5.0, "camera_pitch_deg": 20.0}
    node, camera = graph.start("depth_node", parameters), RenderedCamera(graph)
    augment, calls = graph.node.create_client(Trigger, "/uw_depth/augment"), []
    process, history = psutil.Process(node.process.pid), []
    camera.send(_HD, 30, 4)

    def stretch(size: tuple[int, int], rate_hz: float, share: float) -> None:
        camera.send(size, rate_hz, share * round_s / 2)
        calls.append(augment.call_async(Trigger.Request()))
        camera.send(size, rate_hz, share * round_s / 2)

    for _ in range(rounds):
        stretch(_FULL_HD, 30, 0.2)
        stretch(_VGA, 300, 0.1)
        graph.spin_for(0.1 * round_s)  # the camera drops out
        stretch(_HD, 30, 0.2)
        stalling.process.send_signal(signal.SIGSTOP)
        stamps = camera.send(_HD, 30, 0.4 * round_s)
        stalling.process.send_signal(signal.SIGCONT)
        graph.spin_for(0.2)
        ages_ms = [outputs["fine/points"][stamp] for stamp in stamps if stamp in outputs["fine/points"]]
        median_ms, p95_ms = np.percentile(ages_ms or [np.inf], [50, 95]).tolist()
        holdings = process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()
        history.append(Round(len(ages_ms) / len(stamps), median_ms, p95_ms, *holdings))
        print(history[-1], file=sys.stderr, flush=True)

    children, status = process.children(recursive=True), node.stop()
    acknowledged = sum(call.done() and call.result().success for call in calls)
    captures = [read_record(capture) for capture in list_captures(dataset)]
    rows = [[str(number), *(f"{value:.4g}" for value in vars(each).values())] for number, each in enumerate(history, 1)]
    print(markdown_table(("round", *vars(history[0])), rows))
    print(f"{acknowledged} of {len(calls)} calls were acknowledged, and {len(captures)} captures are whole")
    print(f"the topside got {far.log.count('fine/points')} clouds and {far.log.count('preview')} previews")
    first_ms, _, last_ms = map(np.median, np.array_split([each.median_ms for each in history], 3))
    checks = {
        "memory grew": max(each.resident_mb for each in history) - history[0].resident_mb >= _MOST_GROWTH_MB,
        "frames were lost on the vehicle": min(each.delivered for each in history) < _LEAST_DELIVERED,
        "latency drifted": not last_ms < _MOST_DRIFT * first_ms,
        "an output stayed silent": not all(outputs.values()),
        "nothing crossed the link": "preview" not in far.log,
        "a capture failed": acknowledged < len(calls),
        "the node did not exit cleanly": status != 0 or "Traceback" in node.log,
        "a process was left": any(child.is_running() for child in children),
        "a partial capture was left": any(dataset.glob(".partial/2*")),
    }
    return [name for name, failed in checks.items() if failed]


def vehicle(rounds: int, round_s: float) -> None:
    subprocess.run(["ip", "link", "add", "name", "tether", "type", "veth", "peer", "name", "topside"], check=True)
    _configure("tether", "192.0.2.1")
    # Fast DDS names its host after the links that are up, and shares memory only under the same name.
    subprocess.run(["ip", "link", "set", "topside", "up"], check=True)
    while not psutil.net_if_stats()["tether"].isup:
        time.sleep(0.1)
    with tempfile.TemporaryDirectory() as dataset, PrivateGraph(LARGE_MESSAGES) as graph:
        faults = fly(graph, Path(dataset), rounds, round_s)
    # ROS's tracing library keeps two small files there, which all its processes share.
    if left := [path.name for path in Path("/dev/shm").iterdir() if not path.name.startswith("lttng")]:
        faults.append(f"shared memory was left: {', '.join(left)}")
    raise SystemExit("; ".join(faults) or print("no growth, no drift, and nothing left behind"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20, help="3 or more")
    parser.add_argument("--round-s", type=float, default=60)
    parser.add_argument("--role", choices=("vehicle", "listener"), help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.role == "listener":
        listen()
    elif options.role == "vehicle":
        vehicle(max(3, options.rounds), options.round_s)
    else:
        os.execvp("unshare", isolated(*sys.argv[1:], "--role", "vehicle", as_root=True))
