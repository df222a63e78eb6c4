"""Train framework 2 on one source picture and one target picture."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch
from omegaconf import MISSING
from PIL import Image
from torch import Tensor, nn

from training.delivery import ExportingSettings, deliver
from training.features import FeatureSettings
from training.loop import LoopSettings, train
from training.run import Run
from training.tensors import to_pictures, to_signed
from training.two_image.adain import StyleTransfer
from training.two_image.decoder_job import DecoderSettings, train_decoder
from training.two_image.measures import Sifid, reconstruction_scores, translation_scores
from training.two_image.networks import five_layers
from training.two_image.objective import Direction, Weights
from training.two_image.pyramid import ARCHITECTURE, Pyramid, PyramidShape, climb, shrunk
from training.two_image.scale_task import ScaleTask, Schedule, given_by
from training.weight_files import Description
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.image_files import read_rgb, write_rgb
from uw_depth_ros.core.preview import contact_sheet
from uw_depth_ros.errors import InputError

_PICTURES = ("translated", "reconstructed", "adain", "scales", "samples")


@dataclass
class Settings(ExportingSettings):
    source: str = MISSING
    """The picture of the object."""
    target: str = MISSING
    """The picture whose look it takes."""
    pyramid: PyramidShape = field(default_factory=PyramidShape)
    style_independent: bool = True
    coarsest_alpha: float = 0.8
    finest_alpha: float = 0.2
    weights: Weights = field(default_factory=Weights)
    schedule: Schedule = field(default_factory=Schedule)
    decoder_weights: str = ""
    """From an adain-decoder recipe. Without them, `decoder` says how to train one on the two pictures."""
    decoder: DecoderSettings = field(default_factory=DecoderSettings)
    sifid: FeatureSettings = field(default_factory=lambda: FeatureSettings("inception_v3.tv_in1k", ["Conv2d_2b_3x3"]))
    loop: LoopSettings = field(default_factory=lambda: LoopSettings(steps=4000, batch_size=1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.finest_alpha <= self.coarsest_alpha < 1:
            raise InputError("alpha falls from coarsest_alpha, which is below 1, to finest_alpha, which is 0 or more")
        if self.loop.batch_size != 1:
            raise InputError("loop.batch_size must be 1: there is one picture of each kind")


class Domain:
    """One of the two pictures at every scale, the generators that translate it, and the judge of their results."""

    def __init__(self, rgb: RgbImage, shape: PyramidShape, device: torch.device) -> None:
        self.size = size_of(rgb)
        self.pyramid = Pyramid(shape, self.size).to(device)
        self.generators = list(self.pyramid.generators)
        self.discriminators = [five_layers(3, channels, 1, shape.attention).to(device) for channels in shape.channels]
        # Pillow, because one axis may shrink while the other grows, and OpenCV then filters neither.
        self.rgb = np.array(Image.fromarray(rgb).resize(self.pyramid.sizes[-1], Image.Resampling.BILINEAR))
        self.pictures = shrunk(to_signed(torch.from_numpy(self.rgb)[None].to(device)), self.pyramid.sizes)

    def towards(self, other: "Domain", scale: int, alpha: float, restyle: nn.Module | None) -> Direction:
        below = self.generators[:scale], other.generators[:scale]
        given = given_by(*below, self.pictures, other.pictures, alpha, restyle)
        return Direction(self.generators[scale], other.generators[scale], self.discriminators[scale], given)

    def start_from_the_scale_below(self, scale: int) -> None:
        for networks in (self.generators, self.discriminators):
            own, below = networks[scale].state_dict(), networks[scale - 1].state_dict()
            if all(own[name].shape == below[name].shape for name in own):
                networks[scale].load_state_dict(below)


def main(settings: Settings, run: Run) -> None:
    paths = [Path(path).expanduser() for path in (settings.source, settings.target)]
    for path in paths:
        if path.resolve() in [(run.out / f"{name}.png").resolve() for name in _PICTURES]:
            raise InputError(f"{path} would be replaced by this run's own picture: choose another --out")
    source, target = (Domain(read_rgb(path), settings.pyramid, run.fabric.device) for path in paths)
    sifid = Sifid(settings.sifid)  # now, so that a failed download costs no training
    decoder = Path(settings.decoder_weights or train_decoder(settings.decoder, paths, run)).expanduser()
    transfer = StyleTransfer.load(decoder).to(run.fabric.device)

    alphas = np.linspace(settings.coarsest_alpha, settings.finest_alpha, len(settings.pyramid.channels))
    restyle = transfer if settings.style_independent else None
    for scale, alpha in enumerate(alphas.tolist()):
        if scale:
            source.start_from_the_scale_below(scale)
            target.start_from_the_scale_below(scale)
        directions = source.towards(target, scale, alpha, restyle), target.towards(source, scale, alpha, restyle)
        loop = replace(settings.loop, steps=max(1, round(settings.loop.steps * settings.schedule.finer_share**scale)))
        train(ScaleTask(directions, settings.schedule, settings.weights, loop.steps), loop, run, f"scale_{scale}")

    if run.is_main:
        _report(source, target, transfer, sifid, run.out)
    shape = asdict(settings.pyramid) | {"size": source.size}
    description = Description(ARCHITECTURE, shape, run.recipe, f"{paths[0].name} to {paths[1].name}")
    deliver("two_image", source.pyramid, description, settings, run)


@torch.no_grad()
def _report(source: Domain, target: Domain, transfer: StyleTransfer, sifid: Sifid, out: Path) -> None:
    there = climb(source.generators, source.pictures)
    rows = [[_rgb(each) for each in row] for row in (source.pictures, there, climb(target.generators, there))]
    translated, reconstructed = rows[1][-1], rows[2][-1]
    baseline = _rgb(transfer(source.pictures[-1], target.pictures[-1]))
    sheet = contact_sheet([row[::-1] for row in (*rows, [_rgb(each) for each in target.pictures])])
    for name, picture in zip(_PICTURES, (translated, reconstructed, baseline, sheet), strict=False):
        write_rgb(out / f"{name}.png", picture)
    pictures = {"translated": translated, "adain": baseline, "source": source.rgb}
    metrics = {name: translation_scores(rgb, source.rgb, target.rgb, sifid) for name, rgb in pictures.items()}
    metrics["reconstructed"] = reconstruction_scores(reconstructed, source.rgb)
    (out / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")
    print(
        ", ".join(f"{name} {value:.3g}" for name, value in (metrics["reconstructed"] | metrics["translated"]).items())
    )


def _rgb(signed: Tensor) -> RgbImage:
    return to_pictures(signed)[0].cpu().contiguous().numpy()
