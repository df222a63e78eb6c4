"""Play a recording through replay_node and depth_node over DDS, and keep what comes out."""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import Image, PointCloud2

from training.data.dives import DIVE_FOV_DEG, dive
from uw_depth_ros.core.cloud import write_ply
from uw_depth_ros.core.encodings import RgbImage, raw_to_rgb
from uw_depth_ros.core.image_files import write_rgb
from uw_depth_ros.core.preview import colour_depth, contact_sheet
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.core.sensor_messages import stamp_ns
from uw_depth_ros.errors import InputError, exit_status
from uw_depth_ros.ros.private_graph import Child, PrivateGraph

_PANEL_WIDTH = 512
_NOMINAL_FOV_DEG = 80.0
_RATE_HZ = 30
_FEW_FRAMES, _MIN_PLAY_S = 20, 3.0


@dataclass
class Recording:
    """Each topic's messages, by stamp."""

    camera: dict[int, RgbImage] = field(default_factory=dict)
    coarse: dict[int, np.ndarray] = field(default_factory=dict)
    fine: dict[int, np.ndarray] = field(default_factory=dict)
    clouds: dict[int, np.ndarray] = field(default_factory=dict)
    latency_ms: list[float] = field(default_factory=list)

    def watch_camera(self, graph: PrivateGraph) -> None:
        graph.node.create_subscription(Image, "/image", self._on_camera, 10)

    def listen(self, graph: PrivateGraph) -> None:
        graph.node.create_subscription(Image, "/uw_depth/coarse/image", lambda depth: _keep(self.coarse, depth), 10)
        graph.node.create_subscription(Image, "/uw_depth/fine/image", lambda depth: _keep(self.fine, depth), 10)
        graph.node.create_subscription(PointCloud2, "/uw_depth/fine/points", self._on_cloud, 10)

    def whole_stamps(self) -> list[int]:
        return sorted(self.camera.keys() & self.coarse.keys() & self.fine.keys() & self.clouds.keys())

    def panels(self, stamp: int) -> RgbImage:
        picture = contact_sheet(
            [[self.camera[stamp], colour_depth(self.coarse[stamp]), colour_depth(self.fine[stamp])]]
        )
        for index, label in enumerate(("camera", "coarse", "fine")):
            corner = (index * _PANEL_WIDTH + 10, 26)
            cv2.putText(picture, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2, cv2.LINE_AA)
        return picture

    def _on_camera(self, image: Image) -> None:
        height = max(2, round(_PANEL_WIDTH * image.height / image.width / 2) * 2)
        self.camera[stamp_ns(image.header)] = cv2.resize(raw_to_rgb(image), (_PANEL_WIDTH, height))

    def _on_cloud(self, cloud: PointCloud2) -> None:
        self.latency_ms.append((time.time_ns() - stamp_ns(cloud.header)) / 1e6)
        _keep(self.clouds, cloud)


def _keep(store: dict[int, np.ndarray], message: Image | PointCloud2) -> None:
    values = np.frombuffer(message.data, np.float32).reshape(message.height, message.width, -1)
    store[stamp_ns(message.header)] = values.squeeze()


def _render_dive(folder: Path) -> Path:
    print("rendering a short dive")
    for index, (rgb, _) in enumerate(dive(90, (640, 360))):
        write_rgb(folder / f"{index}.jpg", rgb)
    return folder


def _check_alive(child: Child) -> None:
    if child.process.poll():
        raise InputError(child.log.strip().splitlines()[-1] if child.log.strip() else "a node was killed")


def _play(replay_settings: dict[str, Any], depth_settings: dict[str, Any], seconds: float) -> Recording:
    recording = Recording()
    with PrivateGraph() as graph:
        recording.listen(graph)
        node = graph.start("depth_node", depth_settings)
        graph.spin_until(lambda: graph.node.count_publishers("/uw_depth/fine/points") or node.process.poll())
        _check_alive(node)
        replay = graph.start("replay_node", replay_settings)
        graph.spin_until(lambda: recording.clouds or replay.process.poll() is not None)
        recording.watch_camera(graph)  # only now, since replay_node starts for its first subscriber
        graph.spin_until(lambda: replay.process.poll() is not None, seconds)
        _check_alive(replay)
        _check_alive(node)
        if not recording.whole_stamps():
            raise InputError(f"no cloud came out; the node said: {node.log}")
    return recording


def _save(recording: Recording, lens: str, out: Path) -> None:
    stamps = recording.whole_stamps()
    rate_hz = (len(stamps) - 1) / ((stamps[-1] - stamps[0]) / 1e9) if len(stamps) > 1 else 0.0
    middle = stamps[len(stamps) // 2]
    picture = recording.panels(middle)
    out.mkdir(parents=True, exist_ok=True)
    write_rgb(out / "depth.png", picture)
    write_ply(out / "cloud.ply", recording.clouds[middle])
    size = picture.shape[1::-1]
    video = cv2.VideoWriter(
        str(out.resolve() / "depth.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), round(rate_hz) or 1, size
    )
    for stamp in stamps:
        video.write(cv2.cvtColor(cv2.resize(recording.panels(stamp), size), cv2.COLOR_RGB2BGR))
    video.release()
    report = {
        "camera_frames": len(recording.camera),
        "depth_frames": len(stamps),
        "rate_hz": round(rate_hz, 1),
        "median_camera_to_cloud_ms": round(float(np.median(recording.latency_ms)), 1),
        "lens": lens,
    }
    (out / "report.json").write_text(json.dumps(report, indent=2) + "\n")
    print(*(f"{key}: {value}" for key, value in report.items()), sep="\n")
    print(f"wrote depth.png, depth.mp4, cloud.ply and report.json to {out}")


def _lens(options: argparse.Namespace, calibrated: bool) -> tuple[float, str]:
    if options.fov:
        return options.fov, f"{options.fov:g} degrees, as given"
    if calibrated:
        return 0.0, "from the calibration"
    if options.path is None:
        return DIVE_FOV_DEG, f"{DIVE_FOV_DEG:g} degrees, the renderer's"
    return (
        _NOMINAL_FOV_DEG,
        f"ASSUMED {_NOMINAL_FOV_DEG:g} degrees; the cloud's width is true only with --fov or --camera",
    )


def _demo(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = options.path or _render_dive(Path(scratch))
        frames = open_recording(path, {"image": options.topic})
        first = next(frames)
        # A few pictures are repeated for a moment, since they would be over before there is a rate.
        still = next(islice(frames, _FEW_FRAMES, None), None) is None
        fov_deg, lens = _lens(options, calibrated=bool(options.camera or first.camera))
        replay = {"path": str(path), "topic": options.topic, "camera": options.camera, "loop": still}
        replay["rate_hz"] = 0 if options.path else _RATE_HZ
        depth = {"horizontal_fov_deg": fov_deg, "model": options.model}
        _save(_play(replay, depth, _MIN_PLAY_S if still else options.seconds), lens, options.out)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("path", nargs="?", type=Path, help="a video, folder or bag (default: a rendered dive)")
    parser.add_argument("--fov", type=float, help="the camera's horizontal field of view in water, in degrees")
    parser.add_argument("--camera", default="", metavar="YAML", help="a camera_calibration file")
    parser.add_argument("--topic", default="", help="the image topic, for a bag with several")
    parser.add_argument("--model", default="flight")
    parser.add_argument("--seconds", type=float, default=20, help="play at most this long (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parent.parent / "out" / "demo")
    options = parser.parse_args()
    return exit_status("scripts/demo", lambda: _demo(options))


if __name__ == "__main__":
    sys.exit(main())
