"""Arrays that are slow to make, kept in a run's folder so that a resumed run does not make them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
from torch.utils.data import DataLoader
from tqdm import tqdm

from training.run import Run
from uw_depth_ros.atomic import replacing

Made = TypeVar("Made")


def cached(
    run: Run, names: Sequence[str], count: int, make_rows: Callable[[], Iterable[Sequence[np.ndarray]]]
) -> list[np.ndarray]:
    """One memory-mapped array for each name. The main process fills them, a row of each at a time."""
    paths = [run.out / "cache" / f"{name}.npy" for name in names]
    if run.is_main and not all(path.exists() for path in paths):
        with ExitStack() as stack:
            arrays: list[np.memmap] = []
            for index, row in enumerate(tqdm(make_rows(), names[0], count, mininterval=2)):
                arrays = arrays or [
                    np.lib.format.open_memmap(
                        stack.enter_context(replacing(path)), "w+", part.dtype, (count, *part.shape)
                    )
                    for path, part in zip(paths, row, strict=True)
                ]
                for array, part in zip(arrays, row, strict=True):
                    array[index] = part
            for array in arrays:
                array.flush()
            run.claim_folder()
    run.fabric.barrier()
    return [np.load(path, mmap_mode="r") for path in paths]


def in_workers(make: Callable[[Any], Made], items: Any, run: Run) -> Iterator[Made]:
    """`make` for each of a sequence's items, in order, shared among the run's worker processes."""
    yield from DataLoader(items, batch_size=None, collate_fn=make, num_workers=run.settings.machine.workers)
