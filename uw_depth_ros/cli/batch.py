"""Working through the frames of many inputs, each with an output name of its own."""

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

from uw_depth_ros.core.frame import Frame
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.errors import InputError, one_line


def for_each_frame(inputs: Sequence[Path], topic: str, out: Path, write: Callable[[Frame, Path], None]) -> int:
    """Call `write` with each frame and its path without a suffix. Bad input is reported and the rest goes on.

    Returns the exit status.
    """
    recordings = [open_recording(path, topic) for path in inputs]
    taken: set[str] = set()
    problems: list[Exception] = []
    written = 0

    def report(error: Exception) -> None:
        problems.append(error)
        print(f"uw-depth: {one_line(error)}", file=sys.stderr)

    def frames() -> Iterator[Frame]:
        for recording in recordings:
            try:
                yield from recording
            except InputError as error:
                report(error)

    for frame in frames():
        # Compared without case, since the output may go to a memory card that ignores it.
        names = (frame.stem if number == 1 else f"{frame.stem}-{number}" for number in count(1))
        stem = next(name for name in names if name.casefold() not in taken)
        taken.add(stem.casefold())
        if stem != frame.stem:
            print(f"{frame.path or frame.stem} is written as {stem}, since another input has its name")
        (out / stem).parent.mkdir(parents=True, exist_ok=True)
        try:
            write(frame, out / stem)
            written += 1
        except InputError as error:
            report(error)
    if written:
        print(f"wrote {written} {'frame' if written == 1 else 'frames'} to {out}")
    return 1 if problems else 0
