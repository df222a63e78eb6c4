"""uw-depth evaluate: scores for each site, always beside the baselines."""

import json
import math
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict, astuple

from uw_depth_ros.core.baselines import dcp, ramp, udcp
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.evaluation import Method, score_site
from uw_depth_ros.core.metrics import Scores, mean_scores
from uw_depth_ros.core.table import markdown_table

_BASELINES = {"ramp": Method(ramp), "dcp": Method(dcp, in_metres=False), "udcp": Method(udcp, in_metres=False)}
_HEADINGS = (
    "site",
    "method",
    "rho",
    "SI-MSE",
    "AbsRel",
    "AbsRel unscaled",
    "delta1",
    "coverage",
    "in 90%",
    "AbsRel surest",
)


def run(options: Namespace) -> None:
    folders = list(dict.fromkeys(site.resolve() for site in options.sites))
    distinct = len({folder.name for folder in folders}) == len(folders)
    with DepthEstimator(options.model, options.backend, options.threads, options.precision) as estimator:
        methods = {"model": Method(estimator.estimate), **_BASELINES}
        sites = {folder.name if distinct else str(folder): score_site(folder, methods) for folder in folders}
    means = {name: mean_scores(site.by_method[name] for site in sites.values()) for name in methods}
    if options.json:
        by_site = {name: {"frames": site.frames, **_plain(site.by_method)} for name, site in sites.items()}
        print(json.dumps({"model": options.model, "sites": by_site, "mean": _plain(means)}, indent=2))
        return
    groups = [*((name, site.by_method) for name, site in sites.items()), ("mean", means)]
    rows = [
        [name, method, *("-" if math.isnan(value) else f"{value:.3f}" for value in astuple(scores))]
        for name, by_method in groups
        for method, scores in by_method.items()
    ]
    print(markdown_table(_HEADINGS, rows))


def _plain(by_method: Mapping[str, Scores]) -> dict[str, dict[str, float | None]]:
    return {
        method: {name: None if math.isnan(value) else value for name, value in asdict(scores).items()}
        for method, scores in by_method.items()
    }
