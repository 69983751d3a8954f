"""Progress, as a bar or as calls of the user's function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats
from ._options import Progress

Result = TypeVar("Result")
Ends = NDArray[Any]

# Smaller blocks of a matrix would leave the GPU idle.
_LEAST_BLOCK = 16
_MOST_BLOCKS = 50


@contextmanager
def reporter(progress: Progress) -> Iterator[Callable[[int, int], object]]:
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda done, total: None
    else:
        from tqdm.auto import tqdm

        with tqdm(unit="path", unit_scale=True) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            yield show


def run_batch(
    solve: Callable[[Ends, Ends, dict[str, Any]], Result],
    starts: Ends,
    goals: Ends,
    options: Mapping[str, Any],
) -> Result:
    if not options.get("progress"):
        return solve(starts, goals, {**options, "progress": None})
    with reporter(options["progress"]) as report:
        return solve(starts, goals, {**options, "progress": report})


def blocks(starts: Ends, goals: Ends, n_blocks: int) -> tuple[int, list[tuple[Ends, Ends]]]:
    """The axis along which a matrix is split, and its blocks.

    One search serves a whole line along the longer side, so those lines are kept whole.
    """
    if len(starts) <= len(goals):
        return 0, [(part, goals) for part in np.array_split(starts, max(n_blocks, 1))]
    return 1, [(starts, part) for part in np.array_split(goals, max(n_blocks, 1))]


def run_matrix(
    solve: Callable[[Ends, Ends, dict[str, Any]], Floats],
    starts: Ends,
    goals: Ends,
    options: Mapping[str, Any],
) -> Floats:
    """The engine does not report on a matrix, so one that is watched is made in blocks."""
    rest = dict(options)
    progress = rest.pop("progress", None)
    if not progress:
        return solve(starts, goals, rest)
    n_blocks = min(len(starts) // _LEAST_BLOCK, len(goals) // _LEAST_BLOCK, _MOST_BLOCKS)
    axis, parts = blocks(starts, goals, n_blocks)
    done = []
    with reporter(progress) as report:
        for part in parts:
            done.append(solve(*part, rest))
            report(sum(block.size for block in done), len(starts) * len(goals))
    return np.concatenate(done, axis)
