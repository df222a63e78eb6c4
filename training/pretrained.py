"""Pretrained networks from the Hugging Face hub, by name or from a local folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from uw_depth_ros.errors import InputError, one_line


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Turn a hub's many ways of failing into one line that names the network."""
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot load the pretrained network {name}: {one_line(error)[:300]}") from error
