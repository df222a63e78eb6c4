"""The one filter that tracks the scale: the logarithm of true depth over the network's."""

import math
from dataclasses import dataclass

from uw_depth_ros.errors import InputError

NETWORK_SIGMA = 0.45
"""The doubt with no sensor: the network's metres are often off by half."""
NEAR_SIGMAS = 1.645
"""The truth lies this far below the estimate one time in twenty."""
_DRIFT_PER_S = 0.1**2
"""The variance that the network's scale gains as the view changes."""
_GATE_SIGMAS = 3.0
_FALL_AFTER_S, _RISE_AFTER_S, _RECENT_S = 0.3, 0.7, 1.5
_MOST_FACTOR = 20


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
    """A Kalman filter with a gate. Readings that it keeps refusing, but which agree, are a true change.

    Too large a scale hides obstacles, so a rise needs more proof than a fall, and stays in the doubt until it has it.
    """

    def __init__(self) -> None:
        self._estimate: _Estimate | None = None
        self._rivals: dict[str, _Estimate] = {}
        self._agreed_s: dict[str, float] = {}

    def update(self, measurement: Measurement, time_s: float, afresh: bool = False) -> None:
        """`afresh` says that the view has changed unseen, so that the estimate so far is no test of this reading."""
        factor, source, estimate = math.exp(measurement.log_scale), measurement.source, self._estimate
        if not 1 / _MOST_FACTOR < factor < _MOST_FACTOR:
            raise Declined(f"it makes the scene {factor:.3g} times the size that it looks: is it in metres?")
        if (estimate is None or afresh) and abs(measurement.log_scale) < _GATE_SIGMAS * NETWORK_SIGMA:
            self._estimate = _Estimate(measurement, time_s)
        elif not (estimate and estimate.absorb(measurement, time_s)):
            rival = self._rivals.get(source)
            if not (rival and time_s - rival.time_s < _RECENT_S and rival.absorb(measurement, time_s)):
                rival = self._rivals[source] = _Estimate(measurement, time_s)
            needed_s = _RISE_AFTER_S if rival.mean > (estimate.mean if estimate else 0) else _FALL_AFTER_S
            upheld = any(time_s - agreed_s < _RECENT_S for other, agreed_s in self._agreed_s.items() if other != source)
            if time_s - rival.since_s < needed_s or upheld:
                raise Declined(
                    f"its scale of {factor:.2g} is far from {'that of another sensor' if upheld else 'the last'}"
                )
            self._estimate = rival
        self._rivals.pop(source, None)
        self._agreed_s[source] = time_s

    def rebase(self, log_ratio: float) -> None:
        """For another network, whose depth is smaller by this much."""
        self._rivals.clear()
        if self._estimate:
            self._estimate.mean += log_ratio

    def at(self, time_s: float) -> Scale:
        if not (estimate := self._estimate):
            return Scale()
        nearer = [estimate.mean - rival.mean for rival in self._rivals.values() if time_s - rival.time_s < _RECENT_S]
        sigma = math.sqrt(estimate.variance_at(time_s) + estimate.last.bias**2)
        # At worst, the near bound is where the network alone would put it.
        sigma = min(sigma, NETWORK_SIGMA + max(0, estimate.mean) / NEAR_SIGMAS)
        sigma = max(sigma, *(gap / NEAR_SIGMAS for gap in (estimate.unproven_rise, *nearer)))
        return Scale(math.exp(estimate.mean), sigma, estimate.last.source, max(0, time_s - estimate.time_s))


class _Estimate:
    def __init__(self, first: Measurement, time_s: float) -> None:
        self.mean = self.unproven_rise = first.log_scale
        self.time_s = self.since_s = time_s
        self._variance, self.last = first.noise**2, first

    def variance_at(self, time_s: float) -> float:
        return self._variance + _DRIFT_PER_S * max(0, time_s - self.time_s)

    def absorb(self, measurement: Measurement, time_s: float) -> bool:
        variance, surprise = self.variance_at(time_s), measurement.log_scale - self.mean
        total = variance + measurement.noise**2
        if surprise**2 > _GATE_SIGMAS**2 * total:
            return False
        self.unproven_rise = variance / total * surprise
        self.mean += self.unproven_rise
        self._variance, self.last = variance * (1 - variance / total), measurement
        self.time_s = max(self.time_s, time_s)
        return True
