"""Camera to cloud through the real node over DDS, with both depth images and the fine cloud subscribed."""

import argparse
import time

import numpy as np
import psutil
from sensor_msgs.msg import Image, PointCloud2

from uw_depth_ros.ros.private_graph import PrivateGraph

from rendered_camera import ENCODINGS, RenderedCamera, latencies_ms, messages

_OUTPUTS = {"coarse/image": Image, "fine/image": Image, "fine/points": PointCloud2}
_WARM_UP_S = 1


def measure(options: argparse.Namespace, graph: PrivateGraph) -> None:
    size, camera = (options.width, options.height), RenderedCamera(graph, options.encoding)
    outputs = {name: latencies_ms(graph, kind, f"/uw_depth/{name}") for name, kind in _OUTPUTS.items()}
    messages(size, options.encoding)  # made before the clock starts
    started_s = time.monotonic()
    transport = "compressed" if options.encoding == "jpeg" else "raw"
    node = graph.start("depth_node", {"image_transport": transport, "model": options.model, "threads": options.threads})
    while not outputs["fine/points"]:
        if node.process.poll() is not None or time.monotonic() - started_s > 30:
            raise SystemExit(f"no cloud came out:\n{node.log}")
        camera.send(size, options.rate, 0)
    first_s = time.monotonic() - started_s
    camera.send(size, options.rate, _WARM_UP_S)
    process = psutil.Process(node.process.pid)
    process.cpu_percent()
    stamps = camera.send(size, options.rate, options.seconds)
    cpu_percent = process.cpu_percent()
    graph.spin_for(0.5)

    delivered = [stamp for stamp in stamps if all(stamp in seen for seen in outputs.values())]
    median_ms, p95_ms = np.percentile([outputs["fine/points"][each] for each in delivered], [50, 95])
    print(
        f"{size[0]}x{size[1]} {options.encoding} at {options.rate:g} Hz: {len(delivered)} of {len(stamps)} frames, "
        f"median {median_ms:.1f} ms, p95 {p95_ms:.1f} ms, {process.memory_info().rss / 1e6:.0f} MB resident, "
        f"{cpu_percent:.0f}% of a core, first cloud after {first_s:.1f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument("--rate", type=float, default=30)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--encoding", choices=ENCODINGS, default="rgb8")
    parser.add_argument("--model", default="flight")
    parser.add_argument("--threads", type=int, default=1)
    with PrivateGraph() as private_graph:
        measure(parser.parse_args(), private_graph)
