"""Each command's wall time and peak memory, with start-up, on a usual input and on one ten times as large."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from uw_depth_ros import DepthEstimator
from uw_depth_ros.cli.main import main as uw_depth
from uw_depth_ros.core.compressed import Size, encode_jpeg
from uw_depth_ros.core.dataset import list_captures
from uw_depth_ros.core.table import markdown_table

from rendered_camera import pictures

VGA, FULL_HD, UHD = (640, 480), (1920, 1080), (3840, 2160)
# A child's peak counts its parent's memory at the fork, so a small process starts it.
_PEAK = (
    "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(r.getrusage(-1).ru_maxrss)"
)


def folder(path: Path, count: int, size: Size) -> Path:
    path.mkdir()
    for index, jpeg in zip(range(count), cycle([encode_jpeg(rgb) for rgb in pictures(size)])):
        (path / f"{index}.jpg").write_bytes(jpeg)
    return path


def video(path: Path, count: int, size: Size) -> Path:
    writer = cv2.VideoWriter(str(path := path.with_suffix(".mp4")), cv2.VideoWriter.fourcc(*"mp4v"), 30, size)
    for rgb in islice(cycle(pictures(size)), count):
        writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def bag(path: Path, count: int, size: Size) -> Path:
    store = get_typestore(Stores.ROS2_HUMBLE)
    types: Any = store.types
    with Writer(path, version=8) as writer:
        topic = writer.add_connection("/image", "sensor_msgs/msg/Image", typestore=store)
        header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](0, 0), "camera")
        for index, rgb in zip(range(count), cycle(pictures(size))):
            image = types[topic.msgtype](header, size[1], size[0], "rgb8", 0, 3 * size[0], rgb.ravel())
            writer.write(topic, index * 33_333_333, store.serialize_cdr(image, topic.msgtype))
    return path


def dataset(path: Path, count: int, size: Size) -> Path:
    """One real capture, linked under many names."""
    uw_depth(["augment", str(folder(path.with_name("one"), 1, size)), "--out", str(path)])
    (capture,) = list_captures(path)
    for index in range(1, count):
        shutil.copytree(capture, path / f"copy_{index}", copy_function=lambda old, new: Path(new).hardlink_to(old))
    return path


def measured(*arguments: object) -> tuple[float, float]:
    command, start_s = [sys.executable, "-m", "uw_depth_ros.cli", *map(str, arguments)], time.perf_counter()
    peak_kb = subprocess.check_output([sys.executable, "-S", "-c", _PEAK, *command]).split()[-1]
    return time.perf_counter() - start_s, int(peak_kb) / 1000


def floor_s(inputs: Path, outputs: Path) -> float:
    """OpenCV reading each picture and writing the same two files, and the bare network."""
    estimator, total_s = DepthEstimator(backend="onnxruntime"), 0.0
    view = np.zeros((1, *estimator.model.size[::-1], 3), np.uint8)
    for path in inputs.iterdir():
        names = (f"{path.stem}.depth.png", f"{path.stem}.preview.jpg")
        results = [cv2.imread(str(outputs / name), cv2.IMREAD_UNCHANGED) for name in names]
        start_s = time.perf_counter()
        cv2.imread(str(path))
        estimator.backend.run({"image": view})
        for name, result in zip(names, results, strict=True):
            cv2.imwrite(str(outputs / f"again_{name}"), result, [cv2.IMWRITE_JPEG_QUALITY, 90] * name.endswith("jpg"))
        total_s += time.perf_counter() - start_s
    return total_s


CASES: list[tuple[str, Callable[[Path, int, Size], Path], Size, tuple[int, ...]]] = [
    ("predict", folder, VGA, (10, 100, 1000)),
    ("predict", folder, FULL_HD, (20, 200)),
    ("predict", folder, UHD, (5, 50)),
    ("predict", video, VGA, (300, 3000)),
    ("predict", bag, VGA, (150, 1500)),
    ("translate", folder, VGA, (10, 100)),
    ("augment", video, VGA, (300, 3000)),
    ("check-dataset", dataset, VGA, (1000, 10_000)),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=int, default=range(len(CASES)), help="by number; all by default")
    rows = [["--help", "", "", *(f"{each:.2f}" for each in measured("--help")), ""]]
    for command, make, size, counts in (CASES[number] for number in parser.parse_args().cases):
        for count in counts:
            with tempfile.TemporaryDirectory() as scratch:
                source, out = make(Path(scratch, "in"), count, size), Path(scratch, "out")
                seconds, peak_mb = measured(command, source, *([] if make is dataset else ["--out", out]))
                ratio = f"{seconds / floor_s(source, out):.2f}" if (command, make) == ("predict", folder) else ""
            rows.append(
                [
                    command,
                    f"{make.__name__}, {size[0]}x{size[1]}",
                    str(count),
                    f"{seconds:.2f}",
                    f"{peak_mb:.0f}",
                    ratio,
                ]
            )
    print(markdown_table(("command", "input", "count", "seconds", "peak MB", "over the floor"), rows))
