"""Brings what users give into the types and the order that the native module takes."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scalar = TypeVar("Scalar", bound=np.generic)
Indices = NDArray[np.int64]
Floats = NDArray[np.float64]


def plain(array: ArrayLike, dtype: type[Scalar]) -> NDArray[Scalar]:
    """Aligned, in C's order and in the machine's byte order. It is copied only if it must be."""
    result = np.asarray(array, dtype, order="C")
    return result if result.flags.aligned else result.copy()


def frozen(array: NDArray[Scalar]) -> NDArray[Scalar]:
    array.flags.writeable = False
    return array


def numbers(given: ArrayLike, name: str, kinds: str = "iuf") -> NDArray[Any]:
    if np.ma.is_masked(given):
        raise ValueError(f"{name} has masked entries")
    array = np.asarray(given)
    if array.dtype.kind not in kinds:
        found = type(given).__name__ if array.dtype == object else array.dtype
        raise TypeError(f"{name} must be an array of real numbers, not {found}")
    return array


def weights(given: ArrayLike, name: str = "weights") -> NDArray[Any]:
    """A masked entry is a wall."""
    return numbers(given.filled(0) if np.ma.isMaskedArray(given) else given, name, "biuf")


def whole(given: ArrayLike, name: str) -> Indices:
    array = numbers(given, name)
    if array.dtype.kind == "f":
        if not (np.isfinite(array).all() and (array == np.floor(array)).all()):
            raise ValueError(f"{name} must hold whole numbers")
        array = array.astype(np.float64).clip(-(2**40), 2**40)
    return plain(array, np.int64)


def pairs(array: NDArray[Scalar], name: str, what: str) -> NDArray[Scalar]:
    if array.shape in ((2,), (0,)):
        return array.reshape(-1, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must be {what} pairs, of the shape (n, 2), not {array.shape}")
    return array


def real_pairs(given: ArrayLike, name: str, what: str) -> Floats:
    return pairs(plain(numbers(given, name), np.float64), name, what)


def positions(given: ArrayLike, name: str) -> Indices:
    return pairs(whole(given, name), name, "(row, column)")


def position_set(given: ArrayLike, name: str, shape: tuple[int, int]) -> Indices:
    """Positions, or those where a mask of the map is true."""
    if np.asarray(given).dtype != np.bool_:
        return positions(given, name)
    if np.shape(given) != shape:
        raise ValueError(f"{name}: a mask must have the shape {shape}, not {np.shape(given)}")
    return plain(np.argwhere(weights(given)), np.int64)


def nodes(given: ArrayLike, name: str) -> Indices:
    array = whole(given, name)
    if array.ndim > 1:
        raise ValueError(f"{name} must be nodes, of the shape (n,), not {array.shape}")
    return array.reshape(-1)


def points(given: ArrayLike, name: str) -> Floats:
    """With fractions, and perhaps heights."""
    array = plain(numbers(given, name), np.float64)
    array = array.reshape(-1, len(array) or 2) if array.ndim == 1 else array
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"{name} must have the shape (n, 2) or (n, 3), not {np.shape(given)}")
    return array


def matched(
    starts: NDArray[Scalar], goals: NDArray[Scalar]
) -> tuple[NDArray[Scalar], NDArray[Scalar]]:
    """One start or one goal stands for as many as the other has."""
    if len(starts) == len(goals):
        return starts, goals
    if len(starts) == 1:
        return starts.repeat(len(goals), axis=0), goals
    if len(goals) == 1:
        return starts, goals.repeat(len(starts), axis=0)
    raise ValueError(f"there are {len(starts)} starts, but {len(goals)} goals")


def ends(starts: ArrayLike, goals: ArrayLike) -> tuple[Indices, Indices]:
    return matched(positions(starts, "starts"), positions(goals, "goals"))


def select(key: Any, shape: tuple[int, int]) -> Indices:
    """The positions that `key` picks from an array of this shape, along a last axis."""
    if isinstance(key, list | np.ndarray) and np.asarray(key).dtype != np.bool_:
        raise IndexError(
            "NumPy would take this array for whole rows; "
            "give rows and columns apart, as in [cells[:, 0], cells[:, 1]]"
        )
    axes = np.broadcast_arrays(*np.indices(shape, np.int64, sparse=True))
    return np.stack([axis[key] for axis in axes], axis=-1)


def _box(key: Any, shape: tuple[int, int]) -> tuple[Indices, Indices] | None:
    """The first cell and the size of the rectangle that `key` picks by slices, if it does."""
    parts = list(key) if isinstance(key, tuple) else [key]
    if len(parts) > 2 or not all(type(it) is slice or it is ... for it in parts):
        return None
    parts = [slice(None) if it is ... else it for it in [*parts, ..., ...][:2]]
    ranges = [range(side)[part] for side, part in zip(shape, parts, strict=True)]
    if not all(it and it.step == 1 for it in ranges):
        return None
    return plain([it[0] for it in ranges], np.int64), plain(list(map(len, ranges)), np.int64)


def rectangles(
    key: Any, values: ArrayLike, shape: tuple[int, int]
) -> tuple[Indices, Indices, Floats]:
    """The first cells, last cells and values of rectangles that do `array[key] = values`."""
    values = weights(values, "the value")
    if (box := _box(key, shape)) is not None and values.ndim in (0, 2):
        corner, size = box
        if values.ndim == 0:
            return corner[None], (corner + size - 1)[None], plain([values], np.float64)
        # Each run of equal values along a row is one rectangle.
        values = np.broadcast_to(values, tuple(size))
        is_first = np.ones(values.shape, np.bool_)
        is_first[:, 1:] = values[:, 1:] != values[:, :-1]
        firsts, lasts = np.argwhere(is_first), np.argwhere(np.roll(is_first, -1, axis=1))
        each = plain(values[is_first], np.float64)
        return plain(firsts + corner, np.int64), plain(lasts + corner, np.int64), each
    cells = select(key, shape)
    each = plain(np.broadcast_to(values, cells.shape[:-1]), np.float64).reshape(-1)
    cells = plain(cells.reshape(-1, 2), np.int64)
    return cells, cells, each
