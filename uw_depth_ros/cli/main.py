"""The arguments of uw-depth."""

import argparse
import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from uw_depth_ros.backends import BACKENDS, PRECISIONS
from uw_depth_ros.errors import exit_status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="uw-depth", description="Depth from one underwater camera.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, about: str, backend: str | None = "auto", model: str = "flight") -> argparse.ArgumentParser:
        options = commands.add_parser(name, help=about, description=about)
        options.add_argument("--model", default=model, help="a shipped name or an ONNX file (default: %(default)s)")
        options.add_argument("--precision", choices=PRECISIONS, default="fp16", help="of the TensorRT engine")
        if backend:
            options.add_argument("--backend", choices=BACKENDS, default=backend, help="default: %(default)s")
            options.add_argument("--threads", type=int, default=1, help="CPU threads for the network")
        return options

    predict = command("predict", "Write STEM.depth.png (millimetres) and STEM.preview.jpg for each frame.")
    augment = command("augment", "Build a dataset of captures from a recording, as the node's service does.")
    augment.add_argument("--variants", type=int, metavar="N", help="styles of water for each capture (default: 4)")
    augment.add_argument("--translator", metavar="M", help="the framework 1 model that makes them")
    augment.add_argument("--extra-translators", nargs="+", metavar="M", help="framework 2 models, for one variant each")
    augment.add_argument("--min-free-mb", type=int, metavar="MB", help="to leave on the disk (default: 500)")
    augment.add_argument(
        "--capture-period-s", type=float, default=1.0, metavar="S", help="for videos and bags (default: 1)"
    )
    for depth in (predict, augment):
        depth.add_argument("--camera", type=Path, metavar="YAML", help="a camera_calibration file, to undo the lens")
        depth.add_argument(
            "--params", type=Path, metavar="YAML", help="the node's file, for the camera and its sensors"
        )
        depth.add_argument("--sparse", action="store_true", help="true metres from STEM.sparse.csv, or a bag's points")
        depth.add_argument("--sparse-topic", default="", metavar="TOPIC", help="for a bag with several clouds")
        depth.add_argument("--range-topic", default="", metavar="TOPIC", help="for a bag with several range sensors")

    about = "Exit with 0 if every capture in a folder is whole."
    check = commands.add_parser("check-dataset", help=about, description=about)
    check.add_argument("folder", type=Path, metavar="DIR")
    check.add_argument("--sheet", type=Path, metavar="FILE", help="also draw a contact sheet, as .jpg or .png")

    translate = command("translate", "Write STEM.png for each frame, as if through other water.", model="translator")
    translate.add_argument("--water", choices=("blue", "green"), help="default: blue")
    translate.add_argument("--latent", type=float, metavar="Z", help="the free style code, from -1 to 1")
    translate.add_argument("--depth-model", default="flight", metavar="M", help="for pictures with no STEM.depth.png")

    for batch in (predict, translate, augment):
        batch.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="pictures, folders, videos or bags")
        batch.add_argument("--out", type=Path, required=True, metavar="DIR")
        batch.add_argument("--topic", default="", help="the image topic, for a bag with several")

    # A measurement must not change its backend half way, as `auto` may.
    evaluate = command("evaluate", "Score a model on sites with true depth, beside the baselines.", "onnxruntime")
    evaluate.add_argument("sites", nargs="+", type=Path, metavar="SITE", help="a folder of NAME.jpg and NAME.depth.png")
    evaluate.add_argument("--json", action="store_true")

    benchmark = command("benchmark", "Time the estimator on this machine, from VGA to 4K.", "onnxruntime")
    benchmark.add_argument("--reference", type=Path, metavar="ONNX", help="another network to time in the same run")
    benchmark.add_argument("--seconds", type=float, default=6, help="how long to measure (default: %(default)s)")

    build = command("build-engine", "Compile a model for TensorRT, into the cache that the node reads.", backend=None)
    build.add_argument("--out", type=Path, metavar="FILE", help="also write the bare plan here")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    command = import_module(f"uw_depth_ros.cli.{options.command.replace('-', '_')}")
    return exit_status("uw-depth", lambda: command.run(options))
