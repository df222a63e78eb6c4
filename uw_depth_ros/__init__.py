"""Depth from one underwater camera."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from uw_depth_ros.core.camera import Camera as Camera
    from uw_depth_ros.core.depth import Depth as Depth
    from uw_depth_ros.core.estimator import DepthEstimator as DepthEstimator

_HOMES = {"Camera": "camera", "Depth": "depth", "DepthEstimator": "estimator"}
__all__ = ["Camera", "Depth", "DepthEstimator"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `uw-depth --help` does not wait for OpenCV and ONNX Runtime.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.core.{_HOMES[name]}"), name)
