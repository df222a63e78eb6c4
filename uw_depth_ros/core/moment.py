"""When a message was made and when it came, and so which frame a reading belongs to."""

from dataclasses import dataclass

_SKEW_S = 0.5


@dataclass(frozen=True)
class Moment:
    stamp_ns: int
    """0 where the sender gave none."""
    arrival_s: float
    """On any steady clock."""
    late_s: float = 0.0
    """The receiver's own time at arrival, less the stamp."""

    def since(self, earlier: "Moment") -> float:
        """Seconds between two frames. Stamps that are missing or stand still give way to arrival."""
        by_stamp_ns = self.stamp_ns - earlier.stamp_ns if self.stamp_ns and earlier.stamp_ns else 0
        return by_stamp_ns / 1e9 or self.arrival_s - earlier.arrival_s

    def skew_s(self, frame: "Moment") -> float:
        """How far this reading's clock is ahead of the camera's, or 0 if their stamps can be compared.

        A reading that is late while the camera is on time is not skewed. It is stale.
        """
        skew_s = (self.stamp_ns - frame.stamp_ns) / 1e9 - (self.arrival_s - frame.arrival_s)
        a_clock_is_off = abs(frame.late_s) > _SKEW_S or self.late_s < -_SKEW_S
        return skew_s if self.stamp_ns and frame.stamp_ns and a_clock_is_off and abs(skew_s) > _SKEW_S else 0.0

    def seconds_after(self, frame: "Moment") -> float:
        if self.stamp_ns and frame.stamp_ns and not self.skew_s(frame):
            return (self.stamp_ns - frame.stamp_ns) / 1e9
        return self.arrival_s - frame.arrival_s
