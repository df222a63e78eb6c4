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
    predict.add_argument("--camera", type=Path, metavar="YAML", help="a camera_calibration file, to undo the lens")

    translate = command("translate", "Write STEM.png for each frame, as if through other water.", model="translator")
    translate.add_argument("--water", choices=("blue", "green"), help="default: blue")
    translate.add_argument("--latent", type=float, metavar="Z", help="the free style code, from -1 to 1")
    translate.add_argument("--depth-model", default="flight", metavar="M", help="for pictures with no STEM.depth.png")

    for batch in (predict, translate):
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
