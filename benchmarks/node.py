"""Camera to cloud through the real node over DDS, with both depth images and the fine cloud subscribed."""

import argparse
import time

import cv2
import numpy as np
import psutil
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Header

from training.data.dives import DIVE_FOV_DEG, dive
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.sensor_messages import stamp_ns
from uw_depth_ros.ros.conversions import image_message, info_message, jpeg_message
from uw_depth_ros.ros.private_graph import PrivateGraph

_OUTPUTS = {"coarse/image": Image, "fine/image": Image, "fine/points": PointCloud2}
_WARM_UP_S = 1


def measure(options: argparse.Namespace, graph: PrivateGraph) -> None:
    size = (options.width, options.height)
    header = Header(frame_id="camera")
    pictures = [cv2.resize(rgb, size) for rgb, _ in dive(4, (640, 360))]
    messages = [
        jpeg_message(rgb, 90, header) if options.jpeg else image_message(rgb, "rgb8", header) for rgb in pictures
    ]
    info = info_message(Camera.from_fov(size, DIVE_FOV_DEG), header)
    camera = graph.node.create_publisher(
        *((CompressedImage, "/image/compressed") if options.jpeg else (Image, "/image")), 2
    )
    lens = graph.node.create_publisher(CameraInfo, "/camera_info", 2)
    arrivals_ns: dict[str, dict[int, int]] = {name: {} for name in _OUTPUTS}
    for name, kind in _OUTPUTS.items():
        seen = arrivals_ns[name]
        graph.node.create_subscription(
            kind, f"/uw_depth/{name}", lambda out, seen=seen: seen.update({stamp_ns(out.header): time.time_ns()}), 10
        )

    def send(seconds: float) -> list[int]:
        stamps, start_s = [], time.monotonic()
        for index in range(round(seconds * options.rate)):
            header.stamp = graph.node.get_clock().now().to_msg()
            stamps.append(stamp_ns(header))
            camera.publish(messages[index % len(messages)])
            lens.publish(info)
            graph.spin_for(start_s + (index + 1) / options.rate - time.monotonic())
        return stamps

    started_s = time.monotonic()
    transport = "compressed" if options.jpeg else "raw"
    node = graph.start("depth_node", {"image_transport": transport, "model": options.model})
    while not arrivals_ns["fine/points"]:
        if node.process.poll() is not None or time.monotonic() - started_s > 30:
            raise SystemExit(f"no cloud came out:\n{node.log}")
        send(1 / options.rate)
    first_s = time.monotonic() - started_s
    send(_WARM_UP_S)
    process = psutil.Process(node.process.pid)
    process.cpu_percent()
    stamps = send(options.seconds)
    cpu_percent = process.cpu_percent()
    graph.spin_for(0.5)

    delivered = [stamp for stamp in stamps if all(stamp in seen for seen in arrivals_ns.values())]
    median_ms, p95_ms = np.percentile([(arrivals_ns["fine/points"][each] - each) / 1e6 for each in delivered], [50, 95])
    print(
        f"{size[0]}x{size[1]} {transport} at {options.rate:g} Hz: {len(delivered)} of {len(stamps)} frames, "
        f"median {median_ms:.1f} ms, p95 {p95_ms:.1f} ms, {process.memory_info().rss / 1e6:.0f} MB resident, "
        f"{cpu_percent:.0f}% of a core, first cloud after {first_s:.1f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument("--rate", type=float, default=30)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--jpeg", action="store_true")
    parser.add_argument("--model", default="flight")
    with PrivateGraph() as private_graph:
        measure(parser.parse_args(), private_graph)
