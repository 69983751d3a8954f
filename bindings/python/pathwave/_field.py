"""Costs and moves for every cell of a map."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._arrays import Floats
from ._stored import Stored

# E, S, W, N, SE, SW, NW, NE, and no step at a goal or a link. The code -1 picks that too.
_MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1), (0, 0), (0, 0))
_ARRIVED, _LINK = 8, 9


@dataclass(frozen=True, eq=False, repr=False)
class Field(Stored):
    """A distance and flow field, for the map as it was when the field was made.

    Attributes:
        costs: The cost from each cell to a goal, or for an outward field from a source. It is inf
            where none is reached.
        directions: The next move: 0 to 7 for E, S, W, N, SE, SW, NW, NE; 8 at a goal; 9 for a link;
            -1 where none is reached. In an outward field the moves lead back to a source.
        goal_indices: Which of the goals or sources that is, or -1.
        is_outward: Whether it was made by `field_from`.
        links: For each cell whose move is a link, its row and column and those of the next cell.
    """

    costs: Floats
    directions: NDArray[np.int8]
    goal_indices: NDArray[np.int32]
    is_outward: bool
    links: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 4), np.int32))

    @property
    def moves(self) -> NDArray[np.int8]:
        """The directions as steps in (row, column), along a last axis."""
        return np.array(_MOVES, np.int8)[self.directions]

    def path(self, position: ArrayLike) -> NDArray[np.int32]:
        """Every cell from `position` to its goal, or in an outward field from its source.

        It is empty if the cell is not reached.

        >>> pathwave.Engine([[1, 1, 1]]).field_from((0, 0)).path((0, 2)).tolist()
        [[0, 0], [0, 1], [0, 2]]
        """
        given = _arrays.positions(position, "position").tolist()
        if len(given) != 1:
            raise ValueError(f"position must be one (row, column) pair, not {len(given)}")
        ((row, column),) = given
        n_rows, n_columns = self.directions.shape
        if not (0 <= row < n_rows and 0 <= column < n_columns):
            raise IndexError(f"({row}, {column}) is outside the field of {self.directions.shape}")
        cells: list[tuple[int, int]] = []
        beyond = {(link[0], link[1]): link[2:] for link in self.links.tolist()}
        while (direction := self.directions[row, column]) >= 0:
            cells.append((row, column))
            if direction == _ARRIVED:
                break
            if direction == _LINK:
                row, column = beyond[row, column]
            else:
                row, column = row + _MOVES[direction][0], column + _MOVES[direction][1]
        return np.array(cells[::-1] if self.is_outward else cells, np.int32).reshape(-1, 2)

    def __repr__(self) -> str:
        return f"<Field {self.costs.shape}: {np.count_nonzero(self.directions >= 0)} cells reached>"
