"""Turn a weights file into the ONNX model that flies."""

from dataclasses import dataclass
from pathlib import Path

from omegaconf import MISSING

from training.delivery import ExportingSettings, export_weights
from training.run import Run


@dataclass
class Settings(ExportingSettings):
    weights: str = MISSING


def main(settings: Settings, run: Run) -> None:
    if run.is_main:
        export_weights(Path(settings.weights).expanduser(), settings, run.out)
