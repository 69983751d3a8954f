"""The shortest paths at any angle, on a navigation mesh or on a grid."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _arrays, _native
from ._answers import AnyAnglePaths, Columns
from ._arrays import Floats
from ._options import Algorithm, AnyAngleOptions, Progress
from ._progress import run_batch, run_matrix

if TYPE_CHECKING:
    from typing_extensions import Unpack


class AnyAngle:
    """What `Layer.any_angle` gives, and what a `MeshEngine` is.

    On a grid, points are (row, column) with fractions: (3, 4) is the top left corner of that cell,
    and (3.5, 4.5) its centre. A path may touch walls, but not pass between two that meet at a corner.

    >>> ground = pathwave.Engine([[1, 0, 1], [1, 1, 1]]).any_angle()
    >>> ground.find_paths((0.5, 0.5), (0.5, 2.5))[0].tolist()
    [[0.5, 0.5], [1.0, 1.0], [1.0, 2.0], [0.5, 2.5]]
    """

    def __init__(self, native: _native.MeshSpace, is_grid: bool) -> None:
        self._native, self._is_grid = native, is_grid

    def find_paths(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[AnyAngleOptions]
    ) -> AnyAnglePaths:
        """The shortest path from each start to its goal. One start or one goal serves all."""
        ends = _arrays.matched(self._points(starts, "starts"), self._points(goals, "goals"))
        return self._paths(*run_batch(self._native.find_paths, *ends, options))

    def find_paths_to_any(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[AnyAngleOptions]
    ) -> AnyAnglePaths:
        """The path from each start to whichever of `goals` is nearest by its path."""
        ends = self._points(starts, "starts"), self._points(goals, "goals")
        return self._paths(*run_batch(self._native.find_paths_to_any, *ends, options))

    def cost_matrix(
        self,
        starts: ArrayLike,
        goals: ArrayLike | None = None,
        *,
        algorithm: Algorithm = "auto",
        progress: Progress = None,
    ) -> Floats:
        """A row of lengths for each start, with inf where there is no path.

        Without goals, the starts are the goals.
        """
        rows = self._points(starts, "starts")
        columns = rows if goals is None else self._points(goals, "goals")
        options = {"algorithm": algorithm, "progress": progress}
        return run_matrix(self._native.cost_matrix, rows, columns, options)

    def prepare(self, algorithm: Algorithm = "auto") -> None:
        """Builds now what the algorithm needs. For "auto" that is labels, wherever they fit."""
        self._native.prepare({"algorithm": algorithm})

    def _points(self, given: ArrayLike, name: str) -> Floats:
        points = _arrays.points(given, name)
        if self._is_grid:
            return _arrays.pairs(points, name, "(row, column)")[:, ::-1].copy()
        return points

    def _paths(self, parts: tuple[Any, ...], device: str) -> AnyAnglePaths:
        columns = Columns(*parts)
        if self._is_grid:
            columns = columns._replace(points=columns.points[:, ::-1].copy())
        return AnyAnglePaths(columns, device, 1.0)
