"""uw-depth build-engine: compile a model ahead of the dive."""

from argparse import Namespace

from uw_depth_ros.backends.engine_cache import export_plan
from uw_depth_ros.backends.onnx_runtime import OnnxRuntimeBackend
from uw_depth_ros.errors import InputError


def run(options: Namespace) -> None:
    model = OnnxRuntimeBackend(options.model).model
    if options.out and (
        options.out.is_dir() or options.out.suffix == ".onnx" or options.out.resolve() == model.path.resolve()
    ):
        raise InputError(f"{options.out}: --out names the engine's own file, such as {model.path.stem}.engine")
    print(f"wrote {export_plan(model, options.precision, print, options.out)}")
