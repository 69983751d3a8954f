"""One-way moves between any two cells."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._arrays import Floats, Indices


class Links(NamedTuple):
    """The links of a map, in the order of their ids. Each array has a row for each."""

    ids: NDArray[np.uint32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    costs: Floats
    kinds: NDArray[np.uint8]


def new_links(
    starts: ArrayLike, ends: ArrayLike, costs: ArrayLike, kinds: ArrayLike
) -> tuple[Indices, Indices, Floats, NDArray[np.uint8]]:
    firsts, lasts = _arrays.matched(
        _arrays.positions(starts, "starts"), _arrays.positions(ends, "ends")
    )
    numbers = for_each(link_kinds(kinds, "kinds"), len(firsts), "kinds")
    return firsts, lasts, link_costs(costs, len(firsts)), _arrays.plain(numbers, np.uint8)


def link_costs(given: ArrayLike, count: int) -> Floats:
    return _arrays.plain(for_each(_arrays.numbers(given, "costs"), count, "costs"), np.float64)


def link_kinds(given: ArrayLike, name: str) -> Indices:
    kinds = _arrays.whole(given, name)
    if ((kinds < 0) | (kinds > 255)).any():
        raise ValueError(f"{name} must be whole numbers from 0 to 255")
    return kinds


def link_ids(given: ArrayLike) -> NDArray[np.uint32]:
    ids = _arrays.whole(given, "ids").reshape(-1)
    if ((ids < 0) | (ids >= 2**32)).any():
        raise ValueError("ids must not be negative, and fit 32 bits")
    return _arrays.plain(ids, np.uint32)


def for_each(values: NDArray[_arrays.Scalar], count: int, name: str) -> NDArray[_arrays.Scalar]:
    if values.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or {count}, not of the shape {values.shape}")
    return np.broadcast_to(values, count)
