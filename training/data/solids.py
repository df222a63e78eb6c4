"""Balls, rods and slabs of any proportions, and the exact depth at which rays meet them."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

_CORNERS = np.array(list(product((-1, 1), repeat=3)), float).T
_NEAREST_M = 0.15


@dataclass(frozen=True)
class Solid:
    """A unit ball, rod or cube, stretched and turned. A chain is a rod with its links' gaps cut out."""

    shape: Literal["ball", "rod", "chain", "slab"]
    centre_m: np.ndarray
    half_axes_m: np.ndarray
    """One in each column. A rod runs along the last."""
    colour: np.ndarray
    mottle: float = 1.0
    """How strongly it wears the scene's texture. 0 is clean paint."""

    @classmethod
    def between(
        cls, start_m: np.ndarray, end_m: np.ndarray, radius_m: float, colour: np.ndarray, chain: bool = False
    ) -> "Solid":
        along = (end_m - start_m) / 2
        across = np.linalg.svd(along[None])[2][1:].T * radius_m
        return cls("chain" if chain else "rod", start_m + along, np.column_stack([across, along * 1.02]), colour, 0.7)

    @property
    def corners_m(self) -> np.ndarray:
        return self.centre_m[:, None] + self.half_axes_m @ _CORNERS

    @property
    def radius_m(self) -> float:
        return float(np.linalg.norm(self.half_axes_m[:, 0]))

    def meet(self, origin_m: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which of the 3 x N rays meet it, how far along each, and the unit normals there."""
        inverse = np.linalg.inv(self.half_axes_m).astype(np.float32)
        start, directions = (inverse @ (origin_m - self.centre_m)).astype(np.float32)[:, None], inverse @ rays
        with np.errstate(invalid="ignore", divide="ignore"):
            if self.shape == "slab":
                sides = (-np.sign(directions) - start) / directions
                reach = sides.max(axis=0)
            else:
                round_axes = np.s_[: 3 if self.shape == "ball" else 2]
                o, d = start[round_axes], directions[round_axes]
                squared, along = np.square(d).sum(axis=0), (o * d).sum(axis=0)
                reach = (-along - np.sqrt(along**2 - squared * (np.square(o).sum() - 1))) / squared
        met = np.flatnonzero(np.isfinite(reach) & (reach > _NEAREST_M))
        points = start + directions[:, met] * reach[met]
        kept = np.abs(points).max(axis=0) <= 1.001
        if self.shape == "chain":
            kept &= self._on_a_link(points, start[:2, 0])
        met, points = met[kept], points[:, kept]
        normals = (
            points * (np.abs(points) > 0.999) if self.shape == "slab" else points * [[1], [1], [self.shape == "ball"]]
        )
        normals = inverse.T @ normals
        return met, reach[met], normals / np.linalg.norm(normals, axis=0)

    def _on_a_link(self, points: np.ndarray, eye: np.ndarray) -> np.ndarray:
        """Links take turns: a ring that faces the eye, then one seen on edge."""
        across = np.abs(points[0] * eye[1] - points[1] * eye[0]) / np.linalg.norm(eye)
        along = np.abs(points[2] * np.linalg.norm(self.half_axes_m[:, 2]) / self.radius_m % 4.4 - 2.2)
        return np.asarray(
            (np.abs(np.hypot(across, np.maximum(along - 0.6, 0)) - 0.7) < 0.3) | ((along > 1) & (across < 0.3))
        )
