"""The coordinates of hexagons."""

from __future__ import annotations

import enum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Floats


class HexLayout(str, enum.Enum):
    """How the cells of a map lie if they are hexagons. Its value serves wherever it does.

    With "r" the tops are pointed, and the odd or the even rows are shifted to the right. With "q"
    the tops are flat, and columns are shifted down.

    >>> HexLayout.ODD_R.to_axial((3, 3)).tolist()
    [[2, 3]]
    """

    ODD_R = "odd-r"
    EVEN_R = "even-r"
    ODD_Q = "odd-q"
    EVEN_Q = "even-q"

    def to_axial(self, cells: ArrayLike) -> NDArray[np.int32]:
        """The axial (q, r) of each (row, column). q rises with the column, and r with the row."""
        return _native.Hex(self).axial_of(_arrays.positions(cells, "cells"))

    def from_axial(self, axial: ArrayLike) -> NDArray[np.int32]:
        """The (row, column) of each (q, r)."""
        pairs = _arrays.pairs(_arrays.whole(axial, "axial"), "axial", "(q, r)")
        return _native.Hex(self).cells_of(pairs)

    def neighbours(self, cells: ArrayLike) -> NDArray[np.int32]:
        """The six round each cell, clockwise, in the shape (n, 6, 2). Some may be off the map."""
        return _native.Hex(self).neighbours(_arrays.positions(cells, "cells")).reshape(-1, 6, 2)

    def centres(self, cells: ArrayLike) -> Floats:
        """The (y, x) of each from the top left of the box round the map. Neighbours are 1 apart."""
        return _native.Hex(self).centres(_arrays.positions(cells, "cells"))

    def cells_at(self, points: ArrayLike) -> NDArray[np.int32]:
        """The cell that holds each such (y, x)."""
        return _native.Hex(self).cells_at(_arrays.real_pairs(points, "points", "(y, x)"))


def as_layout(name: str | None) -> HexLayout | None:
    return None if name is None else HexLayout(name)
