"""The parameters of depth_node. config/depth.yaml and docs/parameters.md are tested against this."""

from dataclasses import dataclass

from uw_depth_ros.backends import BACKENDS, PRECISIONS
from uw_depth_ros.core.capture_settings import CaptureSettings
from uw_depth_ros.core.obstacles import ScanSettings
from uw_depth_ros.core.parameters import parameter
from uw_depth_ros.core.rigging import Rigging


@dataclass(frozen=True)
class DepthSettings(CaptureSettings, ScanSettings, Rigging):
    model: str = parameter("flight", "A shipped model's name, or the path of an ONNX file.", live=True)
    backend: str = parameter("auto", "auto starts on the CPU, and moves to a GPU if it can.", choices=BACKENDS)
    precision: str = parameter("fp16", "The TensorRT engine's precision.", choices=PRECISIONS)
    threads: int = parameter(1, "CPU threads for the network and the resizing.", limits=(1, 64))
    image_transport: str = parameter(
        "raw", "With compressed, the node reads the image topic plus /compressed.", choices=("raw", "compressed")
    )
    frame_id: str = parameter("", "The optical frame, for images that name none.", live=True)
    max_rate_hz: float = parameter(
        0.0, "The most frames a second to process; 0 takes all.", limits=(0, 1000), live=True
    )
    preview_rate_hz: float = parameter(5.0, "The most previews a second.", limits=(0.1, 1000), live=True)
    preview_quality: int = parameter(70, "The preview's JPEG quality.", limits=(1, 100), live=True)
    cloud_stride: int = parameter(1, "Clouds keep every nth row and column.", limits=(1, 32), live=True)
    cloud_max_range_m: float = parameter(0.0, "Clouds drop what is farther; 0 keeps all.", limits=(0, 1000), live=True)
