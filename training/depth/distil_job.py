"""Train the flight model, and calibrate its metres and its uncertainty."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

import numpy as np
import torch

from training.delivery import deliver
from training.depth.flight_data import DataSettings, FlightData
from training.depth.mobile import ARCHITECTURE, MobileDepth, MobileShape
from training.depth.student import StudentSettings, StudentTask
from training.loop import train
from training.run import Run
from training.weight_files import Description
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.scale import NEAR_SIGMAS
from uw_depth_ros.errors import InputError


@dataclass
class Settings(StudentSettings, DataSettings):
    network: MobileShape = field(default_factory=MobileShape)
    pretrained: bool = True
    typical_m: float = 0.0
    """If set, all depth is scaled to put the median held-out photo this far away. A teacher only guesses its metres."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.typical_m < math.inf:
            raise InputError("typical_m must be a distance in metres, or 0 to keep the teacher's scale")


@torch.no_grad()
def rescale(network: MobileDepth, unseen: Iterable[RgbImage], typical_m: float) -> None:
    medians_m = [float(network(torch.tensor(rgb)[None])[1].median()) for rgb in unseen]
    assert network.coarse.bias is not None
    network.coarse.bias += math.log(typical_m / np.median(medians_m))  # the fine depth is built on the coarse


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
    network = MobileDepth(settings.network, settings.pretrained)
    data = FlightData(settings, (settings.network.width, settings.network.height), run)
    train(StudentTask(network, settings, data.draw), settings.loop, run)
    calibrate(network.cpu(), zip(data.held_out.pictures, data.held_out.truths(), strict=True))
    if settings.typical_m:
        rescale(network, data.held_out.pictures, settings.typical_m)
    description = Description(ARCHITECTURE, asdict(settings.network), run.recipe, data.description)
    deliver("flight", network, description, settings, run)
