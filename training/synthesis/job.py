"""Train framework 1: the translator and the depth generators together, each against its discriminator."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from training.delivery import ExportingSettings, deliver
from training.depth import densenet
from training.depth.encoding import decode_depth, encode_depth
from training.features import Features, FeatureSettings
from training.loop import Batch, LoopSettings, Losses, Phase, require_positive, train
from training.run import Run
from training.synthesis import objective
from training.synthesis.batches import DataSettings, SynthesisData
from training.synthesis.discriminators import WaterDiscriminator, depth_discriminator
from training.synthesis.generator import ARCHITECTURE as TRANSLATOR
from training.synthesis.generator import Generator, GeneratorShape
from training.synthesis.sheets_job import write_sheets
from training.tensors import depth_pictures, to_pictures, to_signed
from training.weight_files import Description, load_weights, save_weights
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.preview import contact_sheet
from uw_depth_ros.errors import InputError

_DISCRIMINATOR = "discriminator"


@dataclass
class Rates:
    translator: float = 5e-5
    depth: float = 5e-5
    discriminators: float = 2e-4
    decay_share: float = 0.0
    """The last share of the run, over which the rates fall to zero."""

    def __post_init__(self) -> None:
        require_positive(self, "rates.", ("translator", "depth", "discriminators"))


@dataclass
class Settings(ExportingSettings):
    data: DataSettings = field(default_factory=DataSettings)
    generator: GeneratorShape = field(default_factory=GeneratorShape)
    depth: densenet.DenseShape = field(default_factory=densenet.DenseShape)
    learn_depth: bool = True
    """False trains the translator alone. It learns the same either way: no depth loss reaches it."""
    discriminator_channels: int = 64
    features: FeatureSettings = field(default_factory=FeatureSettings)
    weights: objective.Weights = field(default_factory=objective.Weights)
    rates: Rates = field(default_factory=Rates)
    start: str = ""
    """The folder of an earlier run, whose networks this one goes on from."""
    loop: LoopSettings = field(default_factory=LoopSettings)


class SynthesisTask:
    def __init__(self, settings: Settings, run: Run, target: np.ndarray | None = None) -> None:
        self._settings = settings
        self.translator = Generator(settings.generator)
        self.water_discriminator = WaterDiscriminator(settings.discriminator_channels)
        self.depth_generators = densenet.DenseNetPair(settings.depth)
        self.depth_discriminator = depth_discriminator(settings.discriminator_channels)
        # The keys name the files that a run leaves.
        self.networks = nn.ModuleDict({"translator": self.translator, "translator_judge": self.water_discriminator})
        if settings.learn_depth:
            self.networks.update({"paper": self.depth_generators, "paper_judge": self.depth_discriminator})
        earlier = f"; before that, {self._load(Path(settings.start).expanduser())}" if settings.start else ""
        self._features = Features(settings.features).to(run.fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._data = SynthesisData(settings.data, run, target)
        self.training_data = self._data.description + earlier

    def phases(self) -> list[Phase]:
        rates, weights, judge = self._settings.rates, self._settings.weights, self.water_discriminator
        # Equation 10 has no info loss, so Q's own head learns with G_u, by equation 11.
        judging = [weight for name, weight in judge.named_parameters() if not name.startswith("latent.")]
        phases = [
            self._phase(
                "G_u", [*self.translator.parameters(), *judge.latent.parameters()], rates.translator, self._translate
            ),
            self._phase(
                "D_u",
                judging,
                rates.discriminators,
                partial(objective.water_discriminator_losses, judge, weights=weights),
            ),
        ]
        if self._settings.learn_depth:
            pair, depth_judge = self.depth_generators, self.depth_discriminator
            estimate = partial(objective.depth_losses, pair.codes, depth_judge, weights=weights)
            judge_depth = partial(objective.depth_discriminator_losses, depth_judge)
            phases += [
                self._phase("G_d", pair.parameters(), rates.depth, estimate),
                self._phase("D_d", depth_judge.parameters(), rates.discriminators, judge_depth),
            ]
        return phases

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]:
        return self._data.batch(rng, size)

    def picture(self, batch: Batch) -> RgbImage:
        rows = [list(to_pictures(batch[name]).cpu().numpy()) for name in ("real", "hazy", "fake")]
        rows += [depth_pictures(decode_depth(batch[name])) for name in ("depth_input", "fine") if name in batch]
        return contact_sheet(rows)

    def examples(self) -> list[tuple[RgbImage, np.ndarray]]:
        batch = self.batch(np.random.default_rng(self._settings.seed), 4)
        return list(zip(batch["clear"], batch["depth_m"][:, 0], strict=True))

    def _translate(self, batch: Batch) -> Losses:
        batch["hazy"] = self.translator.hazy(to_signed(batch["clear"]), batch["depth_m"])
        batch["depth_input"], batch["real"] = encode_depth(batch["depth_m"]), to_signed(batch["photo"])
        networks = (self.translator, self.water_discriminator, self._features)
        return objective.translator_losses(*networks, batch, self._settings.weights)

    def _phase(
        self, name: str, weights: Iterable[nn.Parameter], rate: float, losses: Callable[[Batch], Losses]
    ) -> Phase:
        steps = self._settings.loop.steps
        decay_steps = max(1, self._settings.rates.decay_share * steps)
        optimizer = torch.optim.Adam(weights, betas=(0.5, 0.999), fused=True)
        return Phase(name, optimizer, lambda step: rate * min(1, (steps - step) / decay_steps), losses)

    def _load(self, folder: Path) -> str:
        learned_from = []
        for name, network in self.networks.items():
            path = folder / f"{name}.safetensors"
            tensors, description = load_weights(path)
            try:
                network.load_state_dict(tensors)
            except RuntimeError as error:
                raise InputError(f"{path}: its shape, {description.shape}, is not this recipe's") from error
            learned_from.append(description.training_data)
        return "; ".join(dict.fromkeys(learned_from))


def main(settings: Settings, run: Run, target: np.ndarray | None = None) -> None:
    """`target` holds one site's pictures, in place of the recipe's."""
    task = SynthesisTask(settings, run, target)
    train(task, settings.loop, run)
    describe = partial(Description, recipe=run.recipe, training_data=task.training_data)
    flying = {
        "translator": describe(TRANSLATOR, asdict(settings.generator)),
        "paper": describe(densenet.ARCHITECTURE, asdict(settings.depth)),
    }
    for name, network in task.networks.items():
        if name in flying:
            deliver(name, network, flying[name], settings, run)
        elif run.is_main:
            description = describe(_DISCRIMINATOR, {"channels": settings.discriminator_channels})
            save_weights(run.out / f"{name}.safetensors", network, description)
    if run.is_main:
        write_sheets(run.out / "translator.onnx", task.examples(), run.out)
