"""The teacher's depth for pictures that have none."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np
import torch

from training.depth.teacher import Teacher
from training.run import Run
from uw_depth_ros.core.encodings import RgbImage

_CHUNK = 4


def labelled(pictures: Iterable[RgbImage], teacher: Teacher, run: Run) -> Iterator[tuple[RgbImage, np.ndarray]]:
    teacher, remaining = teacher.to(run.fabric.device), iter(pictures)
    while chunk := list(islice(remaining, _CHUNK)):
        images = np.stack([cv2.resize(rgb, teacher.shape.size, interpolation=cv2.INTER_AREA) for rgb in chunk])
        with run.fabric.autocast():
            labels_m = teacher(torch.from_numpy(images).to(run.fabric.device))
        yield from zip(chunk, labels_m[:, 0].cpu().numpy(), strict=True)
