"""The paper's four metrics, and those that a network which changed nothing would fail."""

import cv2
import numpy as np
import torch
from scipy.stats import entropy
from torch import Tensor, nn
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure
from torchmetrics.image.fid import FrechetInceptionDistance

from training.features import Features, FeatureSettings
from training.synthesis.measures import edge_correlation
from training.tensors import to_signed, to_unit
from uw_depth_ros.core.encodings import RgbImage


class Sifid:
    """The Frechet distance between two pictures' features, each place in a picture being one sample."""

    def __init__(self, settings: FeatureSettings) -> None:
        self._features = Features(settings)

    def __call__(self, first: RgbImage, second: RgbImage) -> float:
        samples = [self._features(to_signed(_batch(rgb)))[-1][0].flatten(1).T for rgb in (first, second)]
        unchanged = nn.Identity()
        unchanged.num_features = samples[0].shape[1]  # type: ignore[assignment]
        frechet = FrechetInceptionDistance(unchanged)
        frechet.update(samples[0], real=True)
        frechet.update(samples[1], real=False)
        return float(frechet.compute())


def translation_scores(translated: RgbImage, source: RgbImage, target: RgbImage, sifid: Sifid) -> dict[str, float]:
    left, whole = (float(np.linalg.norm(rgb.mean((0, 1)) - target.mean((0, 1)))) for rgb in (translated, source))
    return {
        "entropy_bits": float(entropy(np.bincount(cv2.cvtColor(translated, cv2.COLOR_RGB2GRAY).ravel()), base=2)),
        "sifid_to_source": sifid(translated, source),
        "sifid_to_target": sifid(translated, target),
        "colour_share": 1 - left / max(whole, 1),
        "edge_correlation": edge_correlation(translated, source),
    }


def reconstruction_scores(reconstructed: RgbImage, source: RgbImage) -> dict[str, float]:
    pair = to_unit(_batch(reconstructed)), to_unit(_batch(source))
    return {
        "psnr_db": float(peak_signal_noise_ratio(*pair, data_range=1.0)),
        "ssim": float(structural_similarity_index_measure(*pair, data_range=1.0)),  # type: ignore[arg-type]
    }


def _batch(rgb: RgbImage) -> Tensor:
    return torch.tensor(rgb)[None]
