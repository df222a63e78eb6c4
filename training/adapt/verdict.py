"""Whether an adapted model is better, on measurements that it did not learn from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from training.adapt.site import SiteFrame
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.evaluation import Method, score_site
from uw_depth_ros.core.metrics import median_ratio
from uw_depth_ros.core.point_fit import FEWEST_POINTS, sampled
from uw_depth_ros.core.scale import Declined
from uw_depth_ros.core.sounding import EchoFromOpenWater, Sounding, measure_scale

_CLEAR_CHANGE = 0.05


def errors(estimator: DepthEstimator, withheld: Sequence[SiteFrame], truth: Path | None) -> dict[str, float]:
    """Relative errors, by what they were measured against."""
    found = defaultdict(list)
    for frame in withheld:
        depth_m = frame.at_size(estimator.estimate(frame.view).fine)
        with suppress(Declined):
            if frame.sounding:
                found["ranges"].append(_range_error(depth_m, frame, frame.sounding))
        points, predicted_m = sampled(depth_m, frame.points)
        if len(points) >= FEWEST_POINTS:
            # Medians, since odometry has outliers. A point that gets no depth is wholly wrong.
            ratios = np.nan_to_num(predicted_m / points[:, 2], posinf=0)
            found["points"].append(np.median(np.abs(ratios - 1)))
            found["points, scaled"].append(np.median(np.abs(ratios / median_ratio(predicted_m, points[:, 2]) - 1)))
    if truth:
        scores = score_site(truth, {"model": Method(estimator.estimate)}).by_method["model"]
        found["true depth, scaled"].append(scores.abs_rel)
        if np.isfinite(scores.abs_rel_unscaled):
            found["true depth"].append(scores.abs_rel_unscaled)
    return {name: float(np.mean(values)) for name, values in found.items()}


def _range_error(depth_m: np.ndarray, frame: SiteFrame, sounding: Sounding) -> float:
    try:
        return float(abs(np.exp(-measure_scale(depth_m, frame.pinhole, sounding).log_scale) - 1))
    except EchoFromOpenWater:
        return 1.0


def verdict(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    """Improved only if one error falls clearly, and none rises clearly."""
    changes = [after.get(name, np.inf) / max(error, 1e-9) - 1 for name, error in before.items()]
    if not changes:
        return "unverified"
    return "worse" if max(changes) > _CLEAR_CHANGE else "improved" if min(changes) < -_CLEAR_CHANGE else "no better"
