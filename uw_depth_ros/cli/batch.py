"""Working through the frames of many inputs."""

import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path

from uw_depth_ros.core.frame import Frame, Topics
from uw_depth_ros.core.recordings import open_recording
from uw_depth_ros.errors import InputError, one_line


def for_each_frame(
    inputs: Sequence[Path], topics: Topics, use: Callable[[Frame], None], fatal: tuple[type[InputError], ...] = ()
) -> int:
    """Bad input is reported and the rest goes on. Returns the exit status."""
    problems = []

    def guarded(action: Callable[..., None], argument: object) -> None:
        try:
            action(argument)
        except fatal:
            raise
        except InputError as error:
            problems.append(error)
            print(f"uw-depth: {one_line(error)}", file=sys.stderr)

    def use_all(frames: Iterable[Frame]) -> None:
        for frame in frames:
            guarded(use, frame)

    for recording in [open_recording(path, topics) for path in inputs]:
        guarded(use_all, recording)
    return 1 if problems else 0


def write_each_frame(inputs: Sequence[Path], topics: Topics, out: Path, write: Callable[[Frame, Path], None]) -> int:
    """Call `write` with each frame and a path of its own, without a suffix."""
    taken: set[str] = set()
    written = 0

    def use(frame: Frame) -> None:
        nonlocal written
        # Compared without case, since the output may go to a memory card that ignores it.
        names = (frame.stem if number == 1 else f"{frame.stem}-{number}" for number in count(1))
        stem = next(name for name in names if name.casefold() not in taken)
        taken.add(stem.casefold())
        if stem != frame.stem:
            print(f"{frame.path or frame.stem} is written as {stem}, since another input has its name")
        (out / stem).parent.mkdir(parents=True, exist_ok=True)
        write(frame, out / stem)
        written += 1

    status = for_each_frame(inputs, topics, use)
    if written:
        print(f"wrote {written} {'frame' if written == 1 else 'frames'} to {out}")
    return status
