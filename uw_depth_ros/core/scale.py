"""The one filter that tracks the scale: the logarithm of true depth over the network's."""

import math
from dataclasses import dataclass

from uw_depth_ros.errors import InputError

NETWORK_SIGMA = 0.45
"""The doubt with no sensor: the network's metres are often off by half."""
_DRIFT_PER_S = 0.08**2
"""The variance that the network's scale gains as the view changes."""
_GATE_SIGMAS = 3.0
_CONVINCED_AFTER_S = 0.3


class Declined(InputError):
    """A reading says nothing about this frame's scale. The text says why."""


@dataclass(frozen=True)
class Measurement:
    log_scale: float
    noise: float
    """The standard deviation of the error that more readings average out."""
    bias: float
    """That of the error which they share, because the network's shape is wrong."""
    source: str


@dataclass(frozen=True)
class Scale:
    factor: float = 1.0
    sigma: float = NETWORK_SIGMA
    """The standard deviation of the factor's logarithm, which is near its relative error."""
    source: str = "network"
    age_s: float = math.nan
    """Since the last reading that was used."""

    @classmethod
    def of(cls, measurement: Measurement) -> "Scale":
        return cls(
            math.exp(measurement.log_scale), math.hypot(measurement.noise, measurement.bias), measurement.source, 0
        )


class ScaleFilter:
    """A Kalman filter with a gate. Readings that it keeps refusing, but which agree, are a true change."""

    def __init__(self) -> None:
        self._estimate: _Estimate | None = None
        self._rival: _Estimate | None = None
        self._rival_since_s = 0.0

    def update(self, measurement: Measurement, time_s: float) -> bool:
        """False if the reading was refused as wild."""
        if self._estimate is None and abs(measurement.log_scale) < _GATE_SIGMAS * NETWORK_SIGMA:
            self._estimate = _Estimate(measurement, time_s)
        elif not (self._estimate and self._estimate.absorb(measurement, time_s)):
            if not (self._rival and self._rival.absorb(measurement, time_s)):
                self._rival, self._rival_since_s = _Estimate(measurement, time_s), time_s
            if time_s - self._rival_since_s < _CONVINCED_AFTER_S:
                return False
            self._estimate = self._rival
        self._rival = None
        return True

    def at(self, time_s: float) -> Scale:
        if not (estimate := self._estimate):
            return Scale()
        sigma = min(math.sqrt(estimate.variance_at(time_s) + estimate.last.bias**2), NETWORK_SIGMA)
        return Scale(math.exp(estimate.mean), sigma, estimate.last.source, max(0, time_s - estimate.time_s))


class _Estimate:
    def __init__(self, first: Measurement, time_s: float) -> None:
        self.mean, self._variance, self.last, self.time_s = first.log_scale, first.noise**2, first, time_s

    def variance_at(self, time_s: float) -> float:
        return min(self._variance + _DRIFT_PER_S * max(0, time_s - self.time_s), NETWORK_SIGMA**2)

    def absorb(self, measurement: Measurement, time_s: float) -> bool:
        variance, surprise = self.variance_at(time_s), measurement.log_scale - self.mean
        total = variance + measurement.noise**2
        if surprise**2 > _GATE_SIGMAS**2 * total:
            return False
        self.mean += variance / total * surprise
        self._variance, self.last = variance * (1 - variance / total), measurement
        self.time_s = max(self.time_s, time_s)
        return True
