"""The smallest task for the loop. As a program, it is what torchrun starts."""

import sys
from pathlib import Path

import numpy as np
import torch

from training.loop import LoopSettings, Phase, one_cycle, train
from training.run import JobSettings, Machine, Run


class LineFit:
    def __init__(self, steps, fail_at=None):
        self.networks = torch.nn.Sequential(torch.nn.Dropout(0.01), torch.nn.Linear(2, 1))
        self._steps, self._fail_at, self.seen = steps, fail_at, []

    def phases(self):
        return [
            Phase(
                "line",
                torch.optim.Adam(self.networks.parameters(), fused=True),
                one_cycle(0.3, self._steps),
                self._losses,
                5,
            )
        ]

    def batch(self, rng, size):
        return {"x": rng.standard_normal((size, 2), np.float32)}

    def picture(self, batch):
        return np.zeros((4, 4, 3), np.uint8)

    def _losses(self, batch):
        self.seen.append(batch["x"])
        error = self.networks(batch["x"])[:, 0].float() - (3 * batch["x"][:, 0] - batch["x"][:, 1])
        return {"error": error.square().mean() * (np.nan if len(self.seen) == self._fail_at else 1)}


def fit(out, steps=60, fail_at=None, seed=0, **machine):
    run = Run.start("line", JobSettings(seed, Machine("cpu", **{"precision": "32-true"} | machine)), out)
    task = LineFit(steps, fail_at)
    train(task, LoopSettings(steps, checkpoint_every=10), run)
    return task, run


if __name__ == "__main__":
    task, run = fit(Path(sys.argv[1]))
    result = {"weight": task.networks[1].weight.detach(), "first": task.seen[0]}
    torch.save(result, run.out / f"rank{run.fabric.global_rank}.pt")
