"""The guided filter of He, Sun and Tang: one picture as a locally linear function of another."""

import cv2
import numpy as np


def local_fit(guide: np.ndarray, target: np.ndarray, radius: int, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and offsets with target close to slope * guide + offset. Both inputs are float32 of one shape."""

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (2 * radius + 1,) * 2)

    guide_mean, target_mean = mean(guide), mean(target)
    slope = (mean(guide * target) - guide_mean * target_mean) / (mean(guide * guide) - guide_mean**2 + smoothing)
    return mean(slope), mean(target_mean - slope * guide_mean)
