"""Maps, graphs and queries from files.

A file that cannot be opened raises `OSError`. One that cannot be understood raises `ValueError`,
with its name and the line.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Floats
from ._graph import Graph
from ._map import Map, Profile, as_map
from ._options import FilePath, ReadOptions
from ._stored import Stored

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, repr=False)
class Placement(Stored):
    """Where a map from a ROS, ESRI or GeoTIFF file lies in the world."""

    _numbers: tuple[float, ...]

    @property
    def cell_size(self) -> float:
        """The side of a cell. Costs and lengths are in cells, so multiply them by this."""
        return self._numbers[2]

    def to_cells(self, points: ArrayLike) -> NDArray[np.int32]:
        """The (row, column) of the cell that holds each (x, y) of the world."""
        return _native.cells_at(self._numbers, _arrays.real_pairs(points, "points", "(x, y)"))

    def to_world(self, cells: ArrayLike) -> Floats:
        """The (x, y) of the centre of each (row, column), which may have fractions."""
        pairs = _arrays.real_pairs(cells, "cells", "(row, column)")
        return _native.positions_of(self._numbers, pairs)

    def __repr__(self) -> str:
        return f"<Placement at {self._numbers[:2]}, with cells of {self.cell_size}>"


class _MapFile(NamedTuple):
    map: Map
    profile: Profile
    placement: Placement | None


class MapFile(Stored, _MapFile):
    """What `read_map` gives: a named tuple.

    Attributes:
        map: The cells.
        profile: The unit of any profile file. With `terrains=True` it also says what each terrain
            costs, and must then be used with the map.
        placement: Where the map lies, if the file says.
    """

    def _state(self) -> tuple[object, ...]:
        return tuple(self)


def read_map(
    path: FilePath,
    *,
    closed: FilePath | None = None,
    terrains: bool = False,
    **options: Unpack[ReadOptions],
) -> MapFile:
    """Reads a Moving AI, ROS, Tiled, LDtk, text, image, CSV, NumPy, ESRI ASCII or GeoTIFF map.

    Args:
        path: Its extension tells the format.
        closed: A CSV file of closed moves, with the columns x, y and direction.
        terrains: Keep the format's own numbers, such as the codes of characters, instead of turning
            them into weights. Edits and profiles then speak of those, and 0 may be open ground.
        **options: See `ReadOptions`.

    >>> world, profile, placement = read_map("assets/hall.yaml")
    >>> engine = pathwave.Engine(world, profile)
    >>> placement.cell_size
    0.1
    """
    native, (weights, *rest), numbers = _native.read_map(path, closed, terrains, dict(options))
    profile = Profile._restore(dict(enumerate(weights)), *rest)
    assert isinstance(profile, Profile)
    placement = None if numbers is None else Placement(tuple(numbers))
    return MapFile(Map._of(native), profile, placement)


def read_queries(
    path: FilePath, weights: Map | ArrayLike
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The starts and the goals of a Moving AI `.scen` for this map, or of a CSV file.

    The file has the columns start_x, start_y, goal_x and goal_y. The arrays are (row, column).
    """
    return _native.read_queries(path, as_map(weights)._native)


def read_graph(
    path: FilePath,
    coordinates: FilePath | None = None,
    *,
    weight_column: str | None = None,
    directed: bool = True,
) -> tuple[Graph, NDArray[Any]]:
    """Reads a DIMACS `.gr` file, or an edge list as OSMnx and NetworkX write it.

    Returns the graph, whose nodes count from 0, and the ascending numbers or strings that the file
    calls them.

    Args:
        path: Its extension tells the format.
        coordinates: A DIMACS `.co` file.
        weight_column: That of an edge list, if it is not weight, cost or length.
        directed: If false, each edge of an edge list leads both ways.
    """
    parts, scale, names = _native.read_graph(path, coordinates, weight_column, bool(directed))
    return Graph._restore(*parts, scale), np.asarray(names)
