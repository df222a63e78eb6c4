"""Scores of predicted depth against true depth, on the pixels that have true depth."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace

import numpy as np

from uw_depth_ros.core.scale import NEAR_SIGMAS


@dataclass(frozen=True)
class Scores:
    rho: float
    """Pearson's correlation, on linear depth."""
    si_mse: float
    """Half the variance of the log error."""
    abs_rel: float
    """Mean relative error, after scaling by the ratio of medians."""
    abs_rel_unscaled: float
    """NaN where the truth is not in metres."""
    delta1: float
    """The share of pixels within a factor of 1.25, after median scaling."""
    coverage: float
    """The share of pixels that got a depth. The rest count as wholly wrong in AbsRel and delta1."""
    within_interval: float = np.nan
    """The share of true depths inside the stated 90% interval, after median scaling."""
    abs_rel_surest: float = np.nan
    """AbsRel without the least sure fifth of the pixels."""


def median_ratio(first_m: np.ndarray, second_m: np.ndarray) -> float:
    """Where both show a surface; 1 if that is nowhere."""
    both = np.isfinite(first_m) & np.isfinite(second_m)
    return float(np.median(first_m[both] / second_m[both])) if both.any() else 1.0


def score(predicted_m: np.ndarray, true_m: np.ndarray, metric: bool, sigma: np.ndarray | None = None) -> Scores:
    known = np.isfinite(true_m)
    answered = known & np.isfinite(predicted_m)
    coverage = float(answered.sum() / known.sum())
    if not coverage:
        return Scores(0, np.nan, 1, 1 if metric else np.nan, 0, 0)
    predicted, true = predicted_m[answered].astype(float), true_m[answered].astype(float)
    scaled = predicted * np.median(true) / np.median(predicted)

    def abs_rel(depth: np.ndarray) -> float:
        return float(np.mean(np.abs(depth - true) / true)) * coverage + (1 - coverage)

    scores = Scores(
        rho=float(np.corrcoef(predicted, true)[0, 1]) if np.ptp(predicted) and np.ptp(true) else 0.0,
        si_mse=float(np.var(np.log(predicted / true))) / 2,
        abs_rel=abs_rel(scaled),
        abs_rel_unscaled=abs_rel(predicted) if metric else np.nan,
        delta1=float(np.mean(np.maximum(scaled / true, true / scaled) < 1.25)) * coverage,
        coverage=coverage,
    )
    if sigma is None or np.ptp(sigma[answered]) < 1e-6:  # a constant is no estimate
        return scores
    sigma = sigma[answered]
    surest = np.argsort(sigma, kind="stable")[: (4 * sigma.size + 4) // 5]
    return replace(
        scores,
        within_interval=float(np.mean(np.abs(np.log(scaled / true)) < NEAR_SIGMAS * sigma)),
        abs_rel_surest=float(np.mean(np.abs(scaled / true - 1)[surest])) * coverage + (1 - coverage),
    )


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """Each figure's mean over the scores that have it."""
    columns = np.array([astuple(each) for each in scores]).T
    return Scores(*(np.nan if np.isnan(column).all() else float(np.nanmean(column)) for column in columns))
