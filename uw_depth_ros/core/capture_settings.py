"""The parameters of captures. The launch file reads them, in a Python that has no ONNX Runtime."""

from dataclasses import dataclass

from uw_depth_ros.core.parameters import parameter


@dataclass(frozen=True)
class CaptureSettings:
    dataset_dir: str = parameter("~/uw_depth_dataset", "The folder of captures, made with the first.", live=True)
    variants: int = parameter(4, "How many styles of water each capture gets.", limits=(1, 32), live=True)
    translator: str = parameter("translator", "The framework 1 model that makes them.")
    extra_translators: tuple[str, ...] = parameter((), "Framework 2 models, each of which adds one variant.")
    min_free_mb: int = parameter(500, "No capture leaves less than this on the disk.", limits=(0, 10**9), live=True)
    capture_period_s: float = parameter(
        0.0, "Capture this often unasked, unless the view is a recent one. 0 never does.", limits=(0, 86400), live=True
    )
