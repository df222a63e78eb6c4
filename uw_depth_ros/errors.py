"""The errors that users can act on, and the one way that programs report them."""

import sys
from collections.abc import Callable


class InputError(ValueError):
    """A file, message or setting cannot be used. The text names the cause."""


class GpuError(RuntimeError):
    """The GPU or its software failed. The text names the cause."""


class NoGpuError(GpuError):
    """There is no GPU, or none of the software to use one."""


def one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split())


def exit_status(program: str, action: Callable[[], int | None]) -> int:
    """Run a program's body. Bad input becomes one line on stderr; a bug keeps its traceback."""
    try:
        return action() or 0
    except (InputError, GpuError, OSError) as error:
        print(f"{program}: {one_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
