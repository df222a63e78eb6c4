"""Train the flight model, and calibrate its uncertainty."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch

from training.delivery import deliver
from training.depth.flight_data import DataSettings, FlightData
from training.depth.mobile import ARCHITECTURE, MobileDepth, MobileShape
from training.depth.student import StudentSettings, StudentTask
from training.loop import train
from training.run import Run
from training.weight_files import Description, load_weights
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.scale import NEAR_SIGMAS
from uw_depth_ros.errors import InputError


@dataclass
class Settings(StudentSettings, DataSettings):
    network: MobileShape = field(default_factory=MobileShape)
    pretrained: bool = True
    start: str = ""
    """A flight model's .safetensors file to go on from."""


@torch.no_grad()
def calibrate(network: MobileDepth, unseen: Iterable[tuple[RgbImage, np.ndarray]]) -> None:
    """A network is surer than it should be of pictures that it never saw. Widen its 90% interval to hold 90% there."""
    ratios = []
    for rgb, truth in unseen:
        _, fine_m, sigma, _ = (each[0, 0].numpy() for each in network(torch.tensor(rgb)[None]))
        errors = np.log(fine_m / truth[..., 0])
        ratios.append((np.abs(errors - np.median(errors)) / sigma)[::4, ::4])
    network.doubt_factor *= float(np.quantile(ratios, 0.9)) / NEAR_SIGMAS


def main(settings: Settings, run: Run) -> None:
    network = MobileDepth(settings.network, settings.pretrained and not settings.start)
    if settings.start:
        tensors, start = load_weights(Path(settings.start).expanduser(), ARCHITECTURE)
        if (start.shape["encoder"], start.shape["channels"]) != (settings.network.encoder, settings.network.channels):
            raise InputError(f"{settings.start} is another network than this recipe's: it has {start.shape}")
        network.load_state_dict(tensors)
    data = FlightData(settings, (settings.network.width, settings.network.height), run)
    train(StudentTask(network, settings, data.draw), settings.loop, run)
    calibrate(network.cpu(), zip(data.held_out.pictures, data.held_out.truths(), strict=True))
    description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, data.description)
    deliver("flight", network, description, settings, run)
