"""Navigation meshes: values that never change."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Floats
from ._options import FilePath
from ._stored import Stored

# An outline, and the least and the greatest height that it blocks.
_Obstacle = tuple[Floats, float, float]


class NavMesh(Stored):
    """The ground where a unit's centre may be. Points are (x, z), or (x, y, z) with y up.

    Lengths are measured in the plan. Where floors lie above each other, a point's height picks the
    nearest, and without one the lowest is meant.

    Args:
        vertices: Of the shape (n, 2) or (n, 3). Repeated ones are welded.
        polygons: Indices of vertices, wound either way: an array, or lists of any lengths.
        climb: Polygons that meet in the plan adjoin if their heights differ by at most this.
        weld: Vertices this near each other or an edge meet, as a file with few decimals needs.

    >>> mesh = NavMesh([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)], [range(6)])
    >>> mesh.nearest_points((3, 2))
    array([[3., 1.]])
    """

    _recipe: tuple[Any, ...]
    _obstacles: dict[int, _Obstacle]

    def __init__(
        self,
        vertices: ArrayLike,
        polygons: Iterable[ArrayLike],
        *,
        climb: float | None = None,
        weld: float | None = None,
    ) -> None:
        if isinstance(polygons, np.ndarray) and polygons.ndim == 2:
            indices, sizes = polygons.reshape(-1), [polygons.shape[1]] * len(polygons)
        else:
            rings = [_arrays.nodes(it, "polygons") for it in polygons]
            indices, sizes = np.concatenate([[], *rings]), list(map(len, rings))
        whole = _arrays.whole(indices, "polygons")
        if (strays := np.flatnonzero((whole < 0) | (whole >= 2**32))).size:
            polygon = np.searchsorted(np.cumsum(sizes), strays[0], "right")
            raise ValueError(
                f"polygon {polygon} names vertex {whole[strays[0]]}, which there is not"
            )
        points = _arrays.points(vertices, "vertices").copy()
        self._build(("polygons", points, whole.astype(np.uint32), sizes, climb, weld))

    @classmethod
    def from_outline(
        cls, outline: ArrayLike, obstacles: Iterable[ArrayLike] = (), radius: float = 0.0
    ) -> NavMesh:
        """The ground inside `outline` and outside `obstacles`, for a round unit of `radius`."""
        border, *holes = (_arrays.points(it, "a polygon").copy() for it in [outline, *obstacles])
        return cls._restore(("outline", border, holes, float(radius)), {})

    def _build(self, recipe: tuple[Any, ...], native: _native.Mesh | None = None) -> None:
        kind, *arguments = recipe
        if native is None and kind == "file":
            name, contents, *mending = arguments
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, name).write_bytes(contents)
                native = _native.Mesh.read(Path(folder, name), *mending)
        elif native is None:
            native = (_native.Mesh if kind == "polygons" else _native.Mesh.from_outline)(*arguments)
        self._native, self._recipe, self._obstacles = native, recipe, {}

    def edited(
        self,
        add: Mapping[int, ArrayLike] | None = None,
        remove: Sequence[int] = (),
        *,
        heights: tuple[float, float] = (-math.inf, math.inf),
    ) -> NavMesh:
        """The mesh with other obstacles. It takes time for the whole mesh, so make many edits at once.

        Args:
            add: Outlines, each under a number of your choice. It replaces any of that number.
            remove: The numbers of obstacles to take away first.
            heights: The new obstacles block only the floors that come within these, and a
                ramp that does under all of their outline.
        """
        outlines = {
            id_: _arrays.points(it, "an obstacle").copy() for id_, it in (add or {}).items()
        }
        return self._with({id_: (it, *heights) for id_, it in outlines.items()}, remove)

    def _with(self, added: Mapping[int, _Obstacle], removed: Sequence[int]) -> NavMesh:
        mesh = NavMesh.__new__(NavMesh)
        each = [(id_, *it) for id_, it in added.items()]
        mesh._build(self._recipe, self._native.edited(list(removed), each))
        kept = {id_: it for id_, it in self._obstacles.items() if id_ not in removed}
        mesh._obstacles = {**kept, **added}
        return mesh

    @property
    def triangles(self) -> Floats:
        """The ground between the obstacles, of the shape (n, 3, 2) or (n, 3, 3)."""
        points = self._native.triangles()
        return points.reshape(-1, 3, points.shape[1])

    def nearest_points(self, points: ArrayLike) -> Floats:
        """The point of the mesh that is nearest to each, or NaN if there is none."""
        return self._native.nearest_points(_arrays.points(points, "points"))

    def ray_cast(self, starts: ArrayLike, ends: ArrayLike) -> tuple[Floats, Floats]:
        """For each line, the share of it before the first wall, and that point: or inf and NaN."""
        lines = _arrays.points(starts, "starts"), _arrays.points(ends, "ends")
        return self._native.ray_cast(*_arrays.matched(*lines))

    def polygons_crossed(self, path: ArrayLike) -> list[int]:
        """The indices of the polygons that a path goes through, in order."""
        return self._native.polygons_crossed(_arrays.points(path, "path"))

    def __repr__(self) -> str:
        return f"<NavMesh of {len(self.triangles)} triangles>"

    def _state(self) -> tuple[Any, ...]:
        return self._recipe, self._obstacles

    @classmethod
    def _restore(cls, *state: Any) -> NavMesh:
        mesh, (recipe, obstacles) = cls.__new__(cls), state
        mesh._build(recipe)
        return mesh._with(obstacles, ())


def read_mesh(path: FilePath, *, climb: float | None = None, weld: float | None = None) -> NavMesh:
    """Reads Polyanya's `.mesh`, or an `.obj` in which y is up. For the options, see `NavMesh`."""
    mesh, native = NavMesh.__new__(NavMesh), _native.Mesh.read(path, climb, weld)
    mesh._build(("file", Path(path).name, Path(path).read_bytes(), climb, weld), native)
    return mesh
