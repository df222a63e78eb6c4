"""The one training loop. It knows phases, not models.

A step's batch, random numbers and learning rates depend only on the seed and the step's number,
so a resumed run equals an unbroken one without any generator state being saved.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from training.checkpoint import Stateful, load_checkpoint, save_checkpoint
from training.run import Run
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import write_rgb
from uw_depth_ros.errors import InputError

Batch = dict[str, Tensor]
Losses = dict[str, Tensor]


@dataclass
class LoopSettings:
    steps: int = 1000
    batch_size: int = 16
    """For each process."""
    log_every: int = 20
    picture_every: int = 500
    checkpoint_every: int = 250

    def __post_init__(self) -> None:
        require_positive(self, "loop.")


@dataclass(frozen=True)
class Phase:
    """One optimiser's turn. It minimises the sum of its named losses, and moves only its own weights."""

    name: str
    optimizer: torch.optim.Optimizer
    learning_rate: Callable[[int], float]
    """A parameter group with a `rate_share` gets that share of it."""
    losses: Callable[[Batch], Losses]
    """May add to the batch, to hand results to the phases after it."""
    max_gradient_norm: float = math.inf


class Task(Protocol):
    @property
    def networks(self) -> nn.Module:
        """All that learns, and so all that a checkpoint holds."""

    def phases(self) -> Sequence[Phase]: ...

    def batch(self, rng: np.random.Generator, size: int) -> dict[str, np.ndarray]: ...

    def picture(self, batch: Batch) -> RgbImage: ...


def require_positive(settings: object, prefix: str = "", names: Sequence[str] = ()) -> None:
    for name in names or vars(settings):
        if not getattr(settings, name) > 0:
            raise InputError(f"{prefix}{name} must be above 0, not {getattr(settings, name)}")


def one_cycle(peak: float, steps: int) -> Callable[[int], float]:
    """Rise for a twentieth of the run, then fall along a cosine."""
    return lambda step: peak * min(1, (step + 1) / (0.05 * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def train(task: Task, loop: LoopSettings, run: Run, stage: str = "") -> None:
    """A run of several stages names each, and each resumes from a checkpoint of its own."""
    fabric = run.fabric
    task.networks.to(fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    phases = task.phases()
    parts: dict[str, Stateful] = {"networks": task.networks, "precision": fabric.strategy.precision}
    parts |= {f"{phase.name} optimizer": phase.optimizer for phase in phases}
    checkpoint = run.out / stage / "checkpoint.pt"
    done = load_checkpoint(checkpoint, parts) if checkpoint.exists() else 0
    run.claim_folder()
    board = SummaryWriter(str(run.out / "tensorboard" / stage), purge_step=done + 1) if run.is_main else None
    batches = DataLoader(
        _Batches(task, loop.batch_size, run.settings.seed, fabric.global_rank),
        batch_size=None,
        sampler=range(done, loop.steps),
        num_workers=run.settings.machine.workers,
        pin_memory=fabric.device.type == "cuda",
    )
    progress = tqdm(batches, stage or run.recipe, loop.steps, initial=done, disable=not run.is_main, mininterval=2)
    try:
        asked_s = time.perf_counter()
        for step, host_batch in enumerate(progress, done + 1):
            loaded_s = time.perf_counter()
            torch.manual_seed(_stream(run.settings.seed, fabric.global_rank, step).generate_state(1)[0])
            batch = fabric.to_device(host_batch)
            task.networks.train()
            losses = {name: loss for phase in phases for name, loss in advance(phase, batch, step, fabric).items()}
            if board is None:
                continue
            last = step == loop.steps
            if last or step % loop.log_every == 0:
                for name, loss in losses.items():
                    board.add_scalar(name, loss, step)
                board.add_scalar("seconds/waiting for the batch", loaded_s - asked_s, step)
                board.add_scalar("seconds/learning", time.perf_counter() - loaded_s, step)
                progress.set_postfix(loss=f"{sum(losses.values()):.3f}", refresh=False)
            if last or step % loop.checkpoint_every == 0:
                if not all(tensor.isfinite().all() for tensor in task.networks.state_dict().values()):
                    raise _diverged("a weight", step)
                save_checkpoint(checkpoint, step, parts)
            if last or step % loop.picture_every == 0:
                task.networks.eval()
                with torch.no_grad(), fabric.autocast():
                    picture = task.picture(batch)
                board.add_image("samples", picture, step, dataformats="HWC")
                write_rgb(run.out / "samples.png", picture)
            asked_s = time.perf_counter()
    finally:
        progress.close()
        if board:
            board.close()
    task.networks.eval()


def advance(phase: Phase, batch: Batch, step: int, fabric: Fabric) -> dict[str, float]:
    weights = [weight for group in phase.optimizer.param_groups for weight in group["params"]]
    with fabric.autocast():
        losses = phase.losses(batch)
    terms = torch.stack([loss.float() for loss in losses.values()])
    means = _mean_over_processes(terms.detach().clone(), fabric).tolist()
    values = {f"{phase.name}/{name}": value for name, value in zip(losses, means, strict=True)}
    for name, value in values.items():
        if not math.isfinite(value):
            raise _diverged(f"the loss {name}", step)

    phase.optimizer.zero_grad()
    precision = fabric.strategy.precision
    precision.backward(terms.sum(), None, inputs=weights)
    if fabric.world_size > 1:
        # Averaged here, not by DistributedDataParallel, which allows neither a gradient penalty nor
        # a pass through a network that is not learning in this phase.
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        flat = _mean_over_processes(torch.cat([gradient.flatten() for gradient in gradients]), fabric)
        for gradient, mean in zip(gradients, flat.split([each.numel() for each in gradients]), strict=True):
            gradient.copy_(mean.view(gradient.shape))
    if phase.max_gradient_norm < math.inf:
        if scaler := getattr(precision, "scaler", None):  # Fabric's own call refuses a fused optimiser
            scaler.unscale_(phase.optimizer)
        nn.utils.clip_grad_norm_(weights, phase.max_gradient_norm)
    for group in phase.optimizer.param_groups:
        group["lr"] = phase.learning_rate(step - 1) * group.get("rate_share", 1)
    precision.optimizer_step(phase.optimizer)
    return values


def _mean_over_processes(tensor: Tensor, fabric: Fabric) -> Tensor:
    return fabric.strategy.all_reduce(tensor, reduce_op="mean")


def _diverged(what: str, step: int) -> InputError:
    return InputError(f"{what} is not finite at step {step}; the last good checkpoint is kept. Lower the learning rate")


def _stream(seed: int, rank: int, step: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(rank, step))


@dataclass
class _Batches(Dataset):
    task: Task
    size: int
    seed: int
    rank: int

    def __getitem__(self, step: int) -> dict[str, np.ndarray]:
        return self.task.batch(np.random.default_rng(_stream(self.seed, self.rank, step)), self.size)
