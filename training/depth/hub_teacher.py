"""Any Hugging Face depth model as the teacher. It gives the shape, and the shipped flight model the metres."""

import cv2
import numpy as np
import torch
from PIL import Image

from training.data.dives import dive
from training.pretrained import fetching
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.estimator import DepthEstimator

_FARTHEST = 8
"""Times the median depth. A relative model's zero is infinitely far."""


class HubTeacher:
    def __init__(self, name: str, device: torch.device) -> None:
        from transformers import pipeline  # seconds to import

        with fetching(name):
            options = {"use_safetensors": True}
            self._model = pipeline(
                "depth-estimation", name, device=device, trust_remote_code=False, model_kwargs=options
            )
        self._metres = DepthEstimator("flight", "onnxruntime")
        # Some models answer in depth and some in its inverse, and their configurations do not all say which.
        rgb, true_m = next(dive(1, (320, 240)))
        self._inverse = np.corrcoef(self._answer(rgb).ravel(), np.minimum(true_m, 8).ravel())[0, 1] < 0

    def label(self, rgb: RgbImage) -> np.ndarray:
        view = cv2.resize(rgb, self._metres.model.size, interpolation=cv2.INTER_AREA)
        answer, rough_m = self._answer(rgb), self._metres.raw_outputs(view)["fine"]
        typical_m = float(np.median(rough_m))
        if self._inverse:  # known only up to a scale and a shift
            inverse = (answer - answer.mean()) / (answer.std() + 1e-9) * np.std(1 / rough_m) + np.mean(1 / rough_m)
            return 1 / np.maximum(inverse, 1 / (_FARTHEST * typical_m))
        return (answer / (np.median(answer) + 1e-9)).clip(1 / _FARTHEST, _FARTHEST) * typical_m

    def _answer(self, rgb: RgbImage) -> np.ndarray:
        """The mean of the answers for a picture and for its mirror image."""
        straight, mirrored = (
            cv2.resize(self._model(Image.fromarray(each))["predicted_depth"].squeeze().float().numpy(), size_of(rgb))
            for each in (rgb, cv2.flip(rgb, 1))
        )
        return np.asarray(straight + mirrored[:, ::-1]) / 2
