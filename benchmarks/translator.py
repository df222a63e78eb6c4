"""How well a translator does its job, on scenes that it never saw. Figures are in 8-bit levels."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from torchmetrics.image.kid import poly_mmd

from training.data.seabed import random_scenes
from training.data.water import random_water, submerge, typical_depth
from training.data.water_colour import water_colour
from training.delivery import load_network
from training.recipe import SHIPPED_WEIGHTS
from training.synthesis.discriminators import WaterDiscriminator
from training.synthesis.measures import Scene, measure
from training.tensors import imagenet_normalised, to_pictures, to_signed, to_unit
from training.weight_files import load_weights
from uw_depth_ros import DepthEstimator
from uw_depth_ros.core.encodings import RgbImage
from uw_depth_ros.core.image_files import list_images, read_rgb, read_rgbd
from uw_depth_ros.core.table import markdown_table
from uw_depth_ros.core.translator import Style, Translator

_HELD_OUT = 49


def _batch(pictures: Sequence[RgbImage]) -> torch.Tensor:
    return torch.from_numpy(np.stack(pictures))


def _fitted(rgb: RgbImage, depth_m: np.ndarray, size: tuple[int, int]) -> Scene:
    depth_m = np.nan_to_num(depth_m, nan=typical_depth(depth_m), posinf=30)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), cv2.resize(depth_m, size)


def latent_correlation(translator: Translator, scenes: Sequence[Scene], weights: Path) -> float:
    """Between z and Q's estimate of it, over both classes."""
    tensors, description = load_weights(weights / "translator_judge.safetensors")
    judge = WaterDiscriminator(**description.shape).eval()
    judge.load_state_dict(tensors)
    latents = np.random.default_rng(0).uniform(-1, 1, len(scenes))
    pictures = [translator.translate(*scene, Style(index % 2, latents[index])) for index, scene in enumerate(scenes)]
    return float(np.corrcoef(latents, judge(to_signed(_batch(pictures))).latent[:, 0])[0, 1])


def kid_rows(translator: Translator, scenes: Sequence[Scene], data: Path, weights: Path) -> list[list[str]]:
    """The unbiased estimate over whole sets, against as many blue as green photos."""
    rng, size = np.random.default_rng(0), translator.model.size
    photos: dict[str | None, list[RgbImage]] = {"blue": [], "green": [], None: []}
    paths = list_images(data / "underwater")
    for index in rng.permutation(len(paths))[:600]:
        rgb = read_rgb(paths[index])
        photos[water_colour(paths[index], rgb)].append(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))
    generator = load_network(weights / "translator.safetensors")[0]
    clear, depth_m = (_batch(each) for each in zip(*scenes, strict=True))
    sets = {
        "hazy input": list(to_pictures(generator.hazy(to_signed(clear), depth_m[:, None])).numpy()),
        "physical water": [
            submerge(rgb, depth, random_water(rng, typical_depth(depth), index % 2), rng)
            for index, (rgb, depth) in enumerate(scenes)
        ],
        "translator": [
            translator.translate(*scene, Style(i % 2, rng.uniform(-1, 1))) for i, scene in enumerate(scenes)
        ],
    }
    inception = timm.create_model("inception_v3.tv_in1k", pretrained=True, num_classes=0).eval()

    def features(pictures: Sequence[RgbImage]) -> torch.Tensor:
        chunks = _batch([cv2.resize(rgb, (299, 299)) for rgb in pictures]).split(8)
        return torch.cat([inception(imagenet_normalised(to_unit(chunk))) for chunk in chunks]).double()

    half = len(scenes) // 2
    real = features(photos["blue"][:half] + photos["green"][: len(scenes) - half])
    return [[name, f"{float(poly_mmd(real, features(pictures))):.4f}"] for name, pictures in sets.items()]


@torch.no_grad()
def main(options: argparse.Namespace) -> None:
    translator = Translator(options.run / "translator.onnx" if options.run else "translator", "onnxruntime")
    weights, size, data = options.run or SHIPPED_WEIGHTS, translator.model.size, options.data
    in_air = list_images(data / "rgbd/nyu_v2")[-_HELD_OUT:] + list_images(data / "rgbd/middlebury")
    rng, estimator = np.random.default_rng(1234), DepthEstimator(backend="onnxruntime")
    frames = [read_rgb(path) for path in list_images(data / "eval")]
    sets = {
        "in air": [_fitted(*read_rgbd(path), size) for path in in_air],
        "rendered": [_fitted(*scene, size) for _ in range(8) for scene in random_scenes(rng, 3, size)],
        "real, estimated depth": [_fitted(rgb, estimator.estimate(rgb).fine, size) for rgb in frames],
    }
    columns = [
        measure(translator, scenes) | {"Q's correlation with z": latent_correlation(translator, scenes, weights)}
        for scenes in sets.values()
    ]
    headings = ["", *(f"{name} ({len(scenes)})" for name, scenes in sets.items())]
    print(markdown_table(headings, [[name, *(f"{column[name]:.2f}" for column in columns)] for name in columns[0]]))
    if not options.no_kid:
        print(markdown_table(("", "KID"), kid_rows(translator, sets["in air"] + sets["rendered"], data, weights)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, help="a training run's folder (default: the shipped translator)")
    parser.add_argument("--data", type=Path, default=os.environ.get("UW_DEPTH_DATA", "data"))
    parser.add_argument("--no-kid", action="store_true")
    main(parser.parse_args())
