"""Unaligned AbsRel with sparse points, on a site whose pictures each have a NAME.sparse.csv of true depths."""

import argparse
from pathlib import Path

import numpy as np

from uw_depth_ros.core.encodings import size_of
from uw_depth_ros.core.estimator import DepthEstimator
from uw_depth_ros.core.image_files import list_images, read_rgbd
from uw_depth_ros.core.metrics import score
from uw_depth_ros.core.sparse_file import read_sparse, sparse_path
from uw_depth_ros.core.table import markdown_table

_CASES = ((10, False), (50, False), (200, False), (200, True))
_DRAWS = 5


def drawn(points: np.ndarray, count: int, noisy: bool, rng: np.random.Generator) -> np.ndarray:
    """Noisy points stand in for odometry: 5% noise, and a tenth of them wrong by up to three times."""
    chosen = rng.permutation(points)[:count]
    if noisy:
        chosen[:, 2] *= rng.normal(1, 0.05, len(chosen))
        chosen[: count // 10, 2] *= 3 ** rng.uniform(-1, 1, count // 10)
    return chosen


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    estimator, generator, errors = DepthEstimator(backend="onnxruntime"), np.random.default_rng(0), []
    for image in list_images(parser.parse_args().site):
        rgb, true_m = read_rgbd(image)
        depth, measured = estimator.estimate(rgb), read_sparse(sparse_path(image), size_of(rgb))
        for _ in range(_DRAWS):
            fits = [depth.fitted_to(drawn(measured, *case, generator)) for case in _CASES]
            errors.append([score(each.fine_at_input_size(), true_m, True).abs_rel_unscaled for each in (depth, *fits)])
    headings = ["no points", *(f"{count} {'noisy' if noisy else 'clean'}" for count, noisy in _CASES)]
    print(markdown_table(headings, [[f"{error:.3f}" for error in np.mean(errors, axis=0)]]))
