"""What the node says about itself, on /diagnostics and in the log."""

import statistics
import threading
import time
from collections import Counter, deque
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from uw_depth_ros.errors import one_line

STALE_AFTER_S = 2.0
_WINDOW_S = 3.0
_REPEAT_LOG_S = 10.0
_COUNTS = (
    *("frames_received", "frames_published", "frames_dropped_busy", "frames_dropped_bad"),
    *("captures", "captures_skipped", "captures_failed"),
)


class Health:
    """Written from the executor and from the worker thread."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._recent: deque[tuple[float, float]] = deque(maxlen=1000)
        self._warnings: dict[str, tuple[float, str]] = {}
        self._logged_s: dict[str, float] = {}
        self._last_arrival_s = time.monotonic()

    @property
    def camera_is_silent(self) -> bool:
        return time.monotonic() - self._last_arrival_s > STALE_AFTER_S

    def received(self) -> None:
        self._last_arrival_s = time.monotonic()
        self.count("frames_received")

    def published(self, arrival_s: float) -> None:
        now_s = time.monotonic()
        with self._lock:
            self._recent.append((now_s, 1000 * (now_s - arrival_s)))
        self.count("frames_published")

    def bad_frame(self, error: Exception) -> None:
        self.count("frames_dropped_bad")
        self.warn("frame", f"dropped a frame: {one_line(error)}")

    def count(self, name: str) -> None:
        with self._lock:
            self._counts[name] += 1

    def show(self, subject: str, text: str, for_s: float = 0) -> None:
        """The warning stays in the diagnostics for this long, and a moment more."""
        with self._lock:
            self._warnings[subject] = (time.monotonic() + for_s, text)

    def warn(self, subject: str, text: str, for_s: float = 0) -> None:
        """Show a warning, and log it now and then."""
        self.show(subject, text, for_s)
        now_s = time.monotonic()
        with self._lock:
            due = now_s - self._logged_s.get(subject, -_REPEAT_LOG_S) >= _REPEAT_LOG_S
            if due:
                self._logged_s[subject] = now_s
        if due:
            self._node.get_logger().warning(text)

    def clear(self, subject: str) -> None:
        with self._lock:
            self._warnings.pop(subject, None)

    def report(self, facts: Mapping[str, str], state: str) -> None:
        """The state leads the message, unless it is plain `running` and there are warnings to show."""
        now_s = time.monotonic()
        with self._lock:
            warnings = [text for since_s, text in self._warnings.values() if now_s - since_s < STALE_AFTER_S]
            recent = [entry for entry in self._recent if now_s - entry[0] < _WINDOW_S]
            counts = {name: str(self._counts[name]) for name in _COUNTS}
        rate_hz = (len(recent) - 1) / (recent[-1][0] - recent[0][0]) if len(recent) > 1 else 0
        latency_ms = statistics.median(ms for _, ms in recent) if recent else float("nan")
        values = {"rate_hz": f"{rate_hz:.1f}", "latency_ms": f"{latency_ms:.1f}", **counts, **facts}
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=DiagnosticStatus.STALE if self.camera_is_silent else level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: depth",
            message="; ".join(warnings if warnings and state == "running" else [state, *warnings]),
            hardware_id=facts["image_topic"],
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)
