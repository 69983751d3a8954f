"""The answers to a batch."""

from __future__ import annotations

import enum
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats, Indices, frozen, plain
from ._hex import as_layout
from ._stored import Stored

if TYPE_CHECKING:
    from typing_extensions import Self

Points = NDArray[Any]


class Status(enum.IntEnum):
    """How a request ended. Only FOUND and PARTIAL come with a path."""

    FOUND = 0
    PARTIAL = 1
    NO_PATH = 2
    OUT_OF_BOUNDS = 3
    START_BLOCKED = 4
    GOAL_BLOCKED = 5
    OVER_LIMIT = 6
    COST_OVERFLOW = 7


class Columns(NamedTuple):
    """All that is in a batch of answers. Path i has `points[offsets[i]:offsets[i + 1]]`."""

    statuses: NDArray[np.uint8]
    costs: NDArray[Any]
    is_whole: NDArray[np.bool_]
    offsets: Indices
    points: NDArray[Any]

    def take(self, indices: Indices) -> Columns:
        firsts = self.offsets[indices]
        counts = self.offsets[indices + 1] - firsts
        offsets = np.concatenate([[0], counts.cumsum()])
        picked = np.arange(offsets[-1]) + (firsts - offsets[:-1]).repeat(counts)
        each = self.statuses[indices], self.costs[indices], self.is_whole[indices]
        return Columns(*each, offsets, self.points[picked])

    @staticmethod
    def join(parts: Sequence[Columns]) -> Columns:
        counted = [part._replace(offsets=np.diff(part.offsets)) for part in parts]
        joined = Columns(*map(np.concatenate, zip(*counted, strict=True)))
        return joined._replace(offsets=np.concatenate([[0], joined.offsets.cumsum()]))


class Answers(Stored, ABC):
    """What paths on maps, graphs and meshes have in common. All their arrays are read-only.

    Attributes:
        scale: `costs` is `integer_costs / scale`.
        device: What answered most of the requests.
    """

    scale: float
    device: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _path(self, index: int) -> Points: ...

    @abstractmethod
    def _columns(self) -> Columns: ...

    def _units(self) -> tuple[Any, ...]:
        """What the columns mean."""
        return (self.scale,)

    @classmethod
    @abstractmethod
    def _of(cls, columns: Columns, device: str, *units: Any) -> Self: ...

    @overload
    def __getitem__(self, index: NDArray[Any] | Sequence[int] | slice) -> Self: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, index: SupportsIndex) -> Points: ...
    def __getitem__(self, index: Any) -> Points | Self:
        """Every cell or node of one path, both ends included. It is empty if there is none.

        A slice, a mask or an array of indices gives those answers as a batch of their own.
        """
        if isinstance(index, slice) or np.ndim(index) == 1:
            picked = self._columns().take(np.arange(len(self))[index])
            return self._of(picked, self.device, *self._units())
        return self._path(self._index(index))

    def __iter__(self) -> Iterator[Points]:
        return map(self._path, range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)) or self._units() != other._units():
            return False
        pairs: Iterator[Any] = zip(self._columns(), other._columns(), strict=True)
        return all(np.array_equal(*pair) for pair in pairs)

    def __repr__(self) -> str:
        counts = np.bincount(self.statuses)
        each = [f"{n} {Status(code).name.lower()}" for code, n in enumerate(counts) if n]
        return f"<{type(self).__name__}: {', '.join(each) or 'none'}>"

    @property
    @abstractmethod
    def statuses(self) -> NDArray[np.uint8]:
        """The `Status` of each request."""

    @property
    @abstractmethod
    def costs(self) -> Floats:
        """The cost of each path, or inf where there is none."""

    @property
    @abstractmethod
    def is_whole(self) -> NDArray[np.bool_]:
        """False where `first_turns` has cut a path short."""

    @property
    def found(self) -> NDArray[np.bool_]:
        """Whether each path leads to a goal."""
        return np.equal(self.statuses, Status.FOUND.value)

    def status(self, index: SupportsIndex) -> Status:
        """How one request ended."""
        return Status(self.statuses[self._index(index)])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The answers of several batches on one map or graph, in order."""
        if len({(type(part), part._units()) for part in parts}) != 1:
            raise ValueError("there must be at least one part, and all of one kind and scale")
        columns = Columns.join([part._columns() for part in parts])
        return parts[0]._of(columns, max(parts, key=len).device, *parts[0]._units())

    def _index(self, index: SupportsIndex) -> int:
        number = operator.index(index)
        if not -len(self) <= number < len(self):
            raise IndexError(f"there is no path {number} among {len(self)}")
        return number % len(self)

    def _state(self) -> tuple[Any, ...]:
        scale, *others = self._units()
        return tuple(self._columns()), scale, self.device, *others

    @classmethod
    def _restore(cls, *state: Any) -> Self:
        columns, scale, device, *others = state
        return cls._of(Columns(*columns), device, scale, *others)


class Paths(Answers):
    """The answers to a batch on a map, in the order of its requests.

    No Python object is made for a path until it is asked for.

    Attributes:
        hex: How the cells of the map lie, if they are hexagons.

    >>> paths = pathwave.find_paths([[1, 1, 1, 0, 1]], (0, 0), [(0, 2), (0, 4)])
    >>> paths
    <Paths: 1 found, 1 no_path>
    >>> paths.costs
    array([ 2., inf])
    >>> paths[0].tolist(), paths.turning_points(0).tolist()
    ([[0, 0], [0, 1], [0, 2]], [[0, 0], [0, 2]])
    """

    def __init__(
        self, native: _native.Paths, device: str, scale: float, hex: str | None = None
    ) -> None:
        self._native, self.device, self.scale, self.hex = native, device, scale, as_layout(hex)

    def __len__(self) -> int:
        return len(self._native)

    @cached_property
    def statuses(self) -> NDArray[np.uint8]:
        return frozen(self._native.statuses())

    @cached_property
    def costs(self) -> Floats:
        return frozen(self._native.costs(self.scale))

    @cached_property
    def integer_costs(self) -> NDArray[np.uint32]:
        """The costs as the engine sums them, or 2**32 - 1 where there is no path."""
        return frozen(self._native.integer_costs())

    @cached_property
    def is_whole(self) -> NDArray[np.bool_]:
        return frozen(self._native.is_whole())

    @cached_property
    def lengths(self) -> Floats:
        """The distance along each path in cells, whatever the weights, or inf."""
        return frozen(self._native.lengths())

    def turning_points(self, index: SupportsIndex) -> Points:
        """The start of one path, each cell where it turns, and its end."""
        return self._native.points(self._index(index), True)

    def links(self, index: SupportsIndex) -> Indices:
        """A row for each link that one path takes: which of its cells that leaves, and its id."""
        return self._native.links(self._index(index))

    def sample(self, index: SupportsIndex, spacing: float) -> Floats:
        """Positions every `spacing` cells along one path, and its end.

        They are rows and columns with fractions, or among hexagons like `HexLayout.centres`.
        """
        return self._native.sample(self._index(index), spacing)

    def flatten(self, *, turning_points: bool = False) -> tuple[Indices, Points]:
        """All paths in one array: path i is `points[offsets[i]:offsets[i + 1]]`.

        >>> offsets, points = pathwave.find_paths([[1, 1, 1]], (0, 0), [(0, 1), (0, 2)]).flatten()
        >>> offsets.tolist(), points[:, 1].tolist()
        ([0, 2, 5], [0, 1, 0, 1, 2])
        """
        return self._native.flatten(turning_points)

    def _path(self, index: int) -> Points:
        return self._native.points(index, False)

    @cached_property
    def _turns(self) -> tuple[Indices, Points]:
        return self._native.stored()

    def _columns(self) -> Columns:
        return Columns(self.statuses, self.integer_costs, self.is_whole, *self._turns)

    def _units(self) -> tuple[Any, ...]:
        return (self.scale,) if self.hex is None else (self.scale, self.hex.value)

    @classmethod
    def _of(cls, columns: Columns, device: str, *units: Any) -> Self:
        native = _native.Paths(
            plain(columns.statuses, np.uint8),
            plain(columns.costs, np.uint32),
            plain(columns.is_whole, np.bool_),
            plain(columns.offsets, np.int64),
            plain(columns.points, np.int32),
            *units[1:],
        )
        return cls(native, device, *units)


class _InArrays(Answers):
    def __init__(self, columns: Columns, device: str, scale: float) -> None:
        for column in columns:
            column.flags.writeable = False
        self._all, self.device, self.scale = columns, device, scale

    def __len__(self) -> int:
        return len(self.statuses)

    @property
    def statuses(self) -> NDArray[np.uint8]:
        return self._all.statuses

    @cached_property
    def costs(self) -> Floats:
        has_path = self.statuses <= Status.PARTIAL
        return frozen(np.where(has_path, self._all.costs / self.scale, np.inf))

    @property
    def is_whole(self) -> NDArray[np.bool_]:
        return self._all.is_whole

    def flatten(self) -> tuple[Indices, Points]:
        """All paths in one array: path i is `points[offsets[i]:offsets[i + 1]]`."""
        return self._all.offsets, self._all.points

    def _path(self, index: int) -> Points:
        first, end = self._all.offsets[index : index + 2]
        return self._all.points[first:end].copy()

    def _columns(self) -> Columns:
        return self._all

    @classmethod
    def _of(cls, columns: Columns, device: str, *units: Any) -> Self:
        return cls(columns, device, *units)


class Routes(_InArrays):
    """The answers to a batch on a graph: like `Paths`, but each is an array of nodes."""

    @property
    def integer_costs(self) -> NDArray[np.uint32]:
        """The costs as the engine sums them, or 2**32 - 1 where there is no route."""
        return self._all.costs


class AnyAnglePaths(_InArrays):
    """Like `Paths`, but each is its start, its true turns and its end, and `costs` are lengths."""
