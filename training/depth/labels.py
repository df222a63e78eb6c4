"""A teacher's depth for pictures that have none."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import torch

from training.depth.hub_teacher import HubTeacher
from training.depth.teacher import ARCHITECTURE, Teacher
from training.pretrained import fetching
from training.run import Run
from training.weight_files import load_weights
from uw_depth_ros.core.encodings import RgbImage

_CHUNK = 4
_OURS = ".safetensors"


def teachers_data(teacher: str) -> str:
    """For a model's metadata, so it holds no local path. It also refuses a teacher that does not exist."""
    path = Path(teacher).expanduser()
    if path.suffix == _OURS:
        return load_weights(path, ARCHITECTURE)[1].training_data
    from transformers import AutoConfig  # seconds to import

    with fetching(teacher):
        AutoConfig.from_pretrained(str(path), trust_remote_code=False)
    return path.name if path.is_dir() else teacher


def labelled(
    pictures: Iterable[RgbImage], teacher: str, run: Run, mirror: bool = True
) -> Iterator[tuple[RgbImage, np.ndarray]]:
    """`teacher` is a file from the teacher recipe, or the name or folder of a Hugging Face depth model."""
    path, device = Path(teacher).expanduser(), run.fabric.device
    if path.suffix != _OURS:
        hub = HubTeacher(str(path), device)
        yield from ((rgb, hub.label(rgb)) for rgb in pictures)
        return
    ours, remaining = Teacher.load(path).to(device), iter(pictures)
    while chunk := list(islice(remaining, _CHUNK)):
        images = np.stack([cv2.resize(rgb, ours.shape.size, interpolation=cv2.INTER_AREA) for rgb in chunk])
        with run.fabric.autocast():
            labels_m = ours(torch.from_numpy(images).to(device), mirror)
        yield from zip(chunk, labels_m[:, 0].cpu().numpy(), strict=True)
