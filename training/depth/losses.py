"""The objective of the teacher and the flight model, on log depth. NaN in the truth marks unknown pixels."""

from dataclasses import dataclass

import torch
from torch import Tensor

from training.tensors import mean_where


@dataclass
class LogDepthWeights:
    shape: float = 1.0
    metres: float = 0.1
    """Small, because one picture says little about scale."""
    gradient: float = 1.0


def log_error(log_depth: Tensor, true_m: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each pixel's error, each picture's mean error, and where the truth is known."""
    known = true_m.isfinite()
    error = torch.where(known, log_depth.float() - torch.where(known, true_m, 1).log(), 0)
    return error, error.sum((1, 2, 3), keepdim=True) / known.sum((1, 2, 3), keepdim=True).clamp(min=1), known


def log_depth_losses(log_depth: Tensor, true_m: Tensor, weights: LogDepthWeights) -> dict[str, Tensor]:
    error, offset, known = log_error(log_depth, true_m)
    return {
        "shape": weights.shape * _mean_magnitude(error - offset, known),
        "metres": weights.metres * offset.abs().mean(),
        "gradient": weights.gradient * _gradient_error(error, known),
    }


def _gradient_error(error: Tensor, known: Tensor) -> Tensor:
    terms = []
    for stride in (1, 2, 4, 8):
        values, mask = error[..., ::stride, ::stride], known[..., ::stride, ::stride]
        terms.append(_mean_magnitude(values.diff(dim=-1), mask[..., 1:] & mask[..., :-1]))
        terms.append(_mean_magnitude(values.diff(dim=-2), mask[..., 1:, :] & mask[..., :-1, :]))
    return torch.stack(terms).sum() / 4


def _mean_magnitude(values: Tensor, mask: Tensor) -> Tensor:
    return mean_where(values.abs(), mask)
