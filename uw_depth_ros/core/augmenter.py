"""From one frame and its depth to a capture on the disk. The node's service and `uw-depth augment` both call this."""

import os
from collections import deque
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from uw_depth_ros.backends.model_file import Model
from uw_depth_ros.core.camera import Camera
from uw_depth_ros.core.capture_record import ORIGINAL, Observed
from uw_depth_ros.core.capture_settings import CaptureSettings
from uw_depth_ros.core.compressed import encode_jpeg
from uw_depth_ros.core.dataset import RECORD, store_capture
from uw_depth_ros.core.encodings import RgbImage, size_of
from uw_depth_ros.core.fusion import Seen
from uw_depth_ros.core.image_files import depth_path, depth_png, encode_rgb
from uw_depth_ros.core.point_fit import in_picture
from uw_depth_ros.core.preview import colour_depth, contact_sheet, thumbnail
from uw_depth_ros.core.rigging import Rigging
from uw_depth_ros.core.sensors import Sensors
from uw_depth_ros.core.translator import WATERS, Style, Translator
from uw_depth_ros.core.warp import warp_for
from uw_depth_ros.errors import InputError

_SAME_VIEW = 0.85
"""The correlation of two views' coarse detail."""


@dataclass(frozen=True)
class Shot:
    rgb: RgbImage
    """At full size, though the depth may have come from a smaller decoding."""
    seen: Seen
    depth_model: Model
    sparse: np.ndarray | None = None
    """Rows of column, row and depth, that came in a file beside the picture."""


@dataclass(frozen=True)
class Capture:
    folder: Path
    variants: list[str]
    preview: RgbImage

    def paths(self) -> dict[str, str | list[str]]:
        return {
            "original": str(self.folder / ORIGINAL),
            "depth": str(depth_path(self.folder / ORIGINAL)),
            "variants": [str(self.folder / name) for name in self.variants],
            "record": str(self.folder / RECORD),
        }


class Augmenter(ExitStack):
    def __init__(self, settings: CaptureSettings, backend: str, threads: int, precision: str) -> None:
        super().__init__()
        with ExitStack() as opening:
            names = (settings.translator, *settings.extra_translators)
            self._water, *self._looks = (
                opening.enter_context(Translator(name, backend, threads, precision)) for name in names
            )
            if not self._water.takes_style:
                raise InputError(f"translator: {settings.translator} is of framework 2: name it in extra_translators")
            for look in self._looks:
                if look.takes_style:
                    raise InputError(f"extra_translators: {look.model.path} is of framework 1: name it in translator")
            self.push(opening.pop_all())
        self._rng = np.random.default_rng()
        self._recent: deque[np.ndarray] = deque(maxlen=100)

    def repeats_a_capture(self, view: RgbImage) -> bool:
        gist = _gist(view)
        return any(gist @ earlier > _SAME_VIEW for earlier in self._recent)

    def capture(self, shot: Shot, sensors: Sensors, rigging: Rigging, settings: CaptureSettings) -> Capture:
        depth, size = shot.seen.depth, size_of(shot.rgb)
        if depth.blindness:
            raise InputError(f"the frame is {depth.blindness}, so there is nothing to capture")
        if not settings.dataset_dir:
            raise InputError("dataset_dir is empty: name a folder")
        camera = depth.warp.camera and depth.warp.camera.resized(size)
        depth_m = replace(depth, warp=warp_for(camera, size, shot.depth_model.size)).fine_at_input_size()
        small_m = cv2.resize(depth_m, self._water.model.size, interpolation=cv2.INTER_NEAREST)
        files, variants = {ORIGINAL: encode_rgb(shot.rgb, ".png")}, []
        pictures = [thumbnail(shot.rgb), colour_depth(small_m)]
        jobs = [
            *((self._water, style) for style in self._styles(settings.variants)),
            *((look, None) for look in self._looks),
        ]
        for number, (translator, style) in enumerate(jobs):
            name, translated = f"variant_{number}.jpg", translator.translate(shot.rgb, small_m, style)
            files[name] = encode_jpeg(translated)
            pictures.append(thumbnail(translated))
            described = style and {"water": WATERS[round(style.greenness)], **asdict(style)}
            variants.append({"file": name, "style": described, "model": _named(translator.model)})
        files |= dict.fromkeys((depth_path(Path(name)).name for name in files), depth_png(depth_m))
        scale = {
            "scale_source": depth.scale.source,
            "scale_factor": depth.scale.factor,
            "scale_sigma": depth.scale.sigma,
            "scale_age_s": None if depth.scale.source == "network" else depth.scale.age_s,
        }
        record = {
            "stamp_ns": shot.seen.moment.stamp_ns,
            "frame_id": shot.seen.frame_id,
            "depth": {"source": "estimated", "model": _named(shot.depth_model), **scale},
            "variants": variants,
            # Looked up last, which gives odometry the time to send this frame's points.
            **_observed(shot, sensors, rigging, camera).to_record(),
        }
        folder = store_capture(
            Path(os.path.expanduser(settings.dataset_dir)).absolute(), files, record, settings.min_free_mb
        )
        self._recent.append(_gist(depth.view))
        return Capture(
            folder,
            [str(each["file"]) for each in variants],
            contact_sheet([pictures[start : start + 3] for start in range(0, len(pictures), 3)]),
        )

    def _styles(self, count: int) -> list[Style]:
        """Blue and green in turn, and for each a latent code from every equal part of its range."""
        parts = (count + 1) // 2
        return [
            Style(index % 2, round(2 * (index // 2 + self._rng.uniform()) / parts - 1, 3)) for index in range(count)
        ]


def _observed(shot: Shot, sensors: Sensors, rigging: Rigging, camera: Camera | None) -> Observed:
    moment = shot.seen.moment
    echo, points = sensors.range.nearest(moment), sensors.sparse_points.nearest(moment)
    sparse = np.empty((0, 3)) if shot.sparse is None else shot.sparse
    if camera and points and points.are_in(shot.seen.frame_id):
        sparse = in_picture(points.xyz_m, camera)
    return Observed(camera, sensors.sounding(echo, moment, rigging) if echo else None, sparse)


def _named(model: Model) -> dict[str, Any]:
    return {"name": model.path.name, "sha256": model.sha256}


def _gist(view: RgbImage) -> np.ndarray:
    """A view's coarse detail, whatever its exposure, and without the gradient that all of a dive's frames share."""
    cells = cv2.resize(
        cv2.cvtColor(view, cv2.COLOR_RGB2GRAY).astype(np.float32), (24, 18), interpolation=cv2.INTER_AREA
    )
    detail = (cv2.GaussianBlur(cells, (0, 0), 0.7) - cv2.GaussianBlur(cells, (0, 0), 3)).ravel()
    return detail / (np.linalg.norm(detail) + 1e-6)
