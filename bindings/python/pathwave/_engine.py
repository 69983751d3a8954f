"""A map that is kept, and what can be asked of it."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._answers import AnyAnglePaths, Paths
from ._any_angle import AnyAngle
from ._arrays import Floats
from ._crowd import Crowd
from ._field import Field
from ._links import link_costs, link_ids, new_links
from ._map import Map, Profile, as_map, as_profile
from ._mesh import NavMesh
from ._options import Algorithm, Backend, EngineSettings, MatrixOptions, PathOptions
from ._picture import Picture
from ._progress import run_batch, run_matrix

if TYPE_CHECKING:
    from typing_extensions import Unpack

Side = Literal["E", "S", "W", "N"]


def gpus() -> list[str]:
    """The GPUs that an engine could use, best first. Software ones count."""
    return _native.gpus()


def start(
    backend: Backend = "auto",
    gpu: int = 0,
    threads: int | None = None,
    gpu_memory: int | None = None,
    host_memory: int | None = None,
    **unknown: NoReturn,
) -> _native.Engine:
    if unknown:
        known = ", ".join(EngineSettings.__annotations__)
        raise TypeError(f"unexpected keyword '{next(iter(unknown))}': an engine takes {known}")
    if not isinstance(backend, str):
        raise TypeError(f"backend must be a string, not {type(backend).__name__}")
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be 1 to 1024, not {threads}")
    if not all(0 <= (number or 0) < 2**64 for number in (gpu, gpu_memory, host_memory)):
        raise ValueError("gpu, gpu_memory and host_memory must not be negative, and fit 64 bits")
    return _native.Engine(backend, gpu, threads, gpu_memory, host_memory)


# Opening a GPU and compiling its kernels takes far longer than most batches.
_shared_engine = functools.cache(start)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_shared_engine.cache_clear)


def find_paths(
    weights: Map | ArrayLike,
    starts: ArrayLike,
    goals: ArrayLike,
    backend: Backend = "auto",
    *,
    profile: Profile | None = None,
    **options: Unpack[PathOptions],
) -> Paths:
    """The cheapest path from each start to its goal.

    Nothing of the map is kept from one call to the next. An `Engine` does that, and is far faster
    for many small batches.

    Args:
        weights: Two dimensions. 0, False, inf and NaN are walls; see `Map`.
        starts: (row, column) pairs, of the shape (n, 2). One pair serves all goals.
        goals: Likewise. A negative index is off the map, and does not count from the end.
        backend: "auto", "gpu" or "cpu". The paths are the same.
        profile: The kind of unit. The default takes eight directions, and cuts no corners.
        **options: See `PathOptions`.

    >>> paths = find_paths(np.ones((3, 5), bool), [(0, 0), (2, 4)], [(0, 4), (9, 9)])
    >>> paths.costs
    array([ 4., inf])
    >>> paths.status(1)
    <Status.OUT_OF_BOUNDS: 3>
    """
    profile = as_profile(profile)
    native = _native.Layer(_shared_engine(backend), as_map(weights)._native, profile._native)
    return Layer(native, profile).find_paths(starts, goals, **options)


class Layer:
    """An engine's map as one kind of unit sees it. `Engine.layer` makes one.

    Any thread may use it. The calls on one engine take turns, and each uses all of its threads.

    Attributes:
        profile: The kind of unit.
        shape: The numbers of rows and of columns.
    """

    def __init__(self, native: _native.Layer, profile: Profile) -> None:
        self._native, self.profile, self.shape = native, profile, native.shape()

    def find_paths(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[PathOptions]
    ) -> Paths:
        """The cheapest path from each start to its goal. See `pathwave.find_paths`."""
        answer = run_batch(self._native.find_paths, *_arrays.ends(starts, goals), options)
        return Paths(*answer, self._native.scale(), self._native.hex())

    def find_paths_to_any(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[PathOptions]
    ) -> Paths:
        """The path from each start to whichever of `goals` is cheapest to reach.

        The goals are positions, or a boolean mask of the map.

        >>> Engine(np.ones((1, 9))).find_paths_to_any([(0, 2), (0, 7)], [(0, 0), (0, 8)]).costs
        array([2., 1.])
        """
        ends = _arrays.positions(starts, "starts"), _arrays.position_set(goals, "goals", self.shape)
        answer = run_batch(self._native.find_paths_to_any, *ends, options)
        return Paths(*answer, self._native.scale(), self._native.hex())

    def cost_matrix(
        self, starts: ArrayLike, goals: ArrayLike | None = None, **options: Unpack[MatrixOptions]
    ) -> Floats:
        """A row for each start and a column for each goal, with inf where there is no path.

        Without goals, the starts are the goals. A cost that would have the status COST_OVERFLOW is
        inf too.

        >>> Engine([[1, 1, 5]]).cost_matrix([(0, 0), (0, 2)])
        array([[0., 6.],
               [2., 0.]])
        """
        starts = _arrays.positions(starts, "starts")
        goals = starts if goals is None else _arrays.positions(goals, "goals")
        return run_matrix(self._native.cost_matrix, starts, goals, options)

    def field_to(
        self,
        goals: ArrayLike,
        *,
        starting_costs: ArrayLike = 0.0,
        within: float = 0.0,
        cost_limit: float | None = None,
    ) -> Field:
        """The cost and the next move from every cell to whichever goal is cheapest to reach.

        Args:
            goals: Positions, or a boolean mask. Those where the unit does not fit are passed over.
            starting_costs: What it costs to arrive at each.
            within: Every cell within this distance of a goal is a goal.
            cost_limit: Costlier cells are left unreached.

        >>> Engine([[1, 2, 1, 0]]).field_to((0, 0)).costs
        array([[ 0.,  1.,  3., inf]])
        """
        return self._field(goals, starting_costs, within, cost_limit, is_outward=False)

    def field_from(
        self,
        sources: ArrayLike,
        *,
        starting_costs: ArrayLike = 0.0,
        within: float = 0.0,
        cost_limit: float | None = None,
    ) -> Field:
        """Like `field_to`, for the costs from some sources to every cell.

        >>> Engine([[1, 2, 1, 1]]).field_from((0, 0), cost_limit=3).costs
        array([[ 0.,  2.,  3., inf]])
        """
        return self._field(sources, starting_costs, within, cost_limit, is_outward=True)

    def _field(
        self,
        cells: ArrayLike,
        starting_costs: ArrayLike,
        within: float,
        cost_limit: float | None,
        is_outward: bool,
    ) -> Field:
        cells = _arrays.position_set(cells, "sources" if is_outward else "goals", self.shape)
        costs = _arrays.numbers(starting_costs, "starting_costs")
        if costs.shape not in ((), (len(cells),)) or not (costs >= 0).all():
            raise ValueError(f"starting_costs must be one number or {len(cells)}, none negative")
        costs = _arrays.plain(np.broadcast_to(costs, len(cells)), np.float64)
        planes = self._native.field(cells, costs, is_outward, within, cost_limit)
        return Field(*planes[:3], is_outward, planes[3])

    def connected(self, starts: ArrayLike, goals: ArrayLike) -> NDArray[np.bool_]:
        """Whether any path leads from each start to its goal. This takes no search."""
        return self._native.connected(*_arrays.ends(starts, goals))

    def regions(self) -> NDArray[np.int32]:
        """A number for each set of cells that all reach each other; -1 where the unit cannot be.

        >>> Engine([[1, 0, 1]]).regions().tolist()
        [[0, -1, 1]]
        """
        return self._native.regions()

    def snap(self, positions: ArrayLike, distance: float = np.inf) -> NDArray[np.int32]:
        """Each position, moved to the nearest where the unit fits if one is within `distance`."""
        return self._native.snap(_arrays.positions(positions, "positions"), distance)

    def explain(self, starts: ArrayLike, goals: ArrayLike) -> list[str | None]:
        """Why each start reaches no goal, or None where it does."""
        return self._native.explain(*_arrays.ends(starts, goals))

    def prepare(self, algorithm: Algorithm = "auto", *, cluster_size: int | None = None) -> None:
        """Builds now what the algorithm needs. For "auto" that is labels, wherever they fit."""
        self._native.prepare({"algorithm": algorithm, "cluster_size": cluster_size})

    def overlay(self) -> Overlay:
        """A layer that is like this one until it is changed, and follows the map's edits."""
        return Overlay(self._native.overlay(), self.profile)

    def crowd(self, saved: bytes | None = None) -> Crowd:
        """A crowd that keeps apart: without agents, or from the bytes of `Crowd.save`."""
        return Crowd(_native.Crowd(self._native, saved), self.shape)

    def any_angle(self) -> AnyAngle:
        """For the shortest paths at any angle. It needs equal weights, and follows the edits."""
        return AnyAngle(self._native.any_angle(), is_grid=True)

    @property
    def map(self) -> Map:
        """A copy of the map as it is now, without any overlay."""
        return Map._of(self._native.map())

    def picture(self, *drawn: Paths | AnyAnglePaths | Field) -> Picture:
        """The map as it is now, with these paths and fields. An overlay does not show."""
        return Picture(self.map, *drawn, profile=self.profile)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.shape}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an engine stays in its process; pickle its .map and its .profile")


class Engine(Layer):
    """Keeps a map, and the indexes that it builds for it, from one call to the next.

    It is itself the layer of `profile`. Index it like an array to read or to change the map. An
    edit takes time that follows its size, and reaches all layers and overlays.

    Args:
        weights: See `Map`.
        profile: The kind of unit.
        **settings: See `EngineSettings`.

    >>> engine = Engine(np.ones((5, 5)))
    >>> engine[:4, 2] = 0
    >>> engine.find_paths((0, 0), (0, 4)).found
    array([ True])
    >>> engine.layer(Profile(unit_size=2)).explain((0, 0), (0, 3))
    ['the goal is cut off by gaps that are too narrow for the unit']
    """

    def __init__(
        self,
        weights: Map | ArrayLike,
        profile: Profile | None = None,
        **settings: Unpack[EngineSettings],
    ) -> None:
        world, profile = as_map(weights), as_profile(profile)
        super().__init__(_native.Layer(start(**settings), world._native, profile._native), profile)

    def layer(self, profile: Profile) -> Layer:
        """The same map for another kind of unit. Keep it, since it holds that unit's indexes."""
        return Layer(self._native.sibling(as_profile(profile)._native), profile)

    def __getitem__(self, key: Any) -> Any:
        """The terrains or the wide weights of some cells, with 0 for a wall."""
        cells = _arrays.select(key, self.shape)
        weights = self._native.weights(_arrays.plain(cells.reshape(-1, 2), np.int64))
        return weights.reshape(cells.shape[:-1])[()]

    def __setitem__(self, key: Any, weights: ArrayLike) -> None:
        """Changes some cells, or if any weight is refused none."""
        self._native.fill(*_arrays.rectangles(key, weights, self.shape))

    def close_moves(self, cells: ArrayLike, side: Side | ArrayLike) -> None:
        """Closes the move out of each cell through `side`. The move back stays as it is.

        In place of a side it takes a neighbour of each cell, which names any move of a hexagon.
        """
        self._set_moves(cells, side, is_open=False)

    def open_moves(self, cells: ArrayLike, side: Side | ArrayLike) -> None:
        """Opens those moves again."""
        self._set_moves(cells, side, is_open=True)

    def add_links(
        self, starts: ArrayLike, ends: ArrayLike, costs: ArrayLike, *, kinds: ArrayLike = 0
    ) -> NDArray[np.int64]:
        """Adds links as `Map.with_links` does, and returns their ids.

        >>> engine = Engine([[1, 0, 1]])
        >>> door = engine.add_links((0, 0), (0, 2), 3)
        >>> engine.set_link_costs(door, 1)
        >>> engine.find_paths((0, 0), (0, 2)).costs
        array([1.])
        """
        new = new_links(starts, ends, costs, kinds)
        return self._native.add_links(new) + np.arange(len(new[0]), dtype=np.int64)

    def set_link_costs(self, ids: ArrayLike, costs: ArrayLike) -> None:
        """Gives links other costs."""
        numbers = link_ids(ids)
        self._native.set_link_costs(numbers, link_costs(costs, len(numbers)))

    def remove_links(self, ids: ArrayLike) -> None:
        """Removes links. The others keep their ids."""
        self._native.remove_links(link_ids(ids))

    def _set_moves(self, cells: ArrayLike, side: Side | ArrayLike, is_open: bool) -> None:
        cells = _arrays.position_set(cells, "cells", self.shape)
        if isinstance(side, str):
            self._native.set_moves(cells, side, is_open)
        else:
            ends = _arrays.matched(cells, _arrays.positions(side, "neighbours"))
            self._native.set_moves_to(*ends, is_open)


class Overlay(Layer):
    """A layer with threats or obstacles of its own. It shares the indexes of its base.

    `where` is any index of the map: a mask, `(row, column)`, or `np.s_[2:5, 3:9]`.

    >>> engine = Engine(np.ones((1, 4)))
    >>> wary = engine.overlay()
    >>> wary.add(np.s_[:, 1:3], 10)
    >>> wary.find_paths((0, 0), (0, 3)).costs, engine.find_paths((0, 0), (0, 3)).costs
    (array([23.]), array([3.]))
    """

    def add(self, where: Any, weights: ArrayLike) -> None:
        """Adds to the weights of some cells. On terrains the sum is rounded, and stops at 255."""
        self._native.raise_weights(*_arrays.rectangles(where, weights, self.shape))

    def block(self, where: Any) -> None:
        """Makes walls of some cells."""
        self.add(where, np.inf)

    def clear(self, where: Any = None) -> None:
        """Leaves some cells as the map has them, or all."""
        if where is None:
            self._native.clear_overlay()
        else:
            firsts, lasts, _ = _arrays.rectangles(where, 0, self.shape)
            self._native.raise_weights(firsts, lasts, None)

    def overlay(self) -> NoReturn:
        """An overlay cannot have one of its own."""
        raise TypeError("an overlay cannot lie on another")


class MeshEngine(AnyAngle):
    """Keeps a navigation mesh, and the indexes that it builds for it, from one call to the next.

    Attributes:
        mesh: The mesh as it is now.

    >>> engine = MeshEngine(NavMesh.from_outline([(0, 0), (9, 0), (9, 9), (0, 9)]))
    >>> engine.edit({1: [(3, 0), (6, 0), (3, 4)]})
    >>> engine.find_paths((0, 0), (6, 0)).costs
    array([10.])
    """

    def __init__(self, mesh: NavMesh, **settings: Unpack[EngineSettings]) -> None:
        if not isinstance(mesh, NavMesh):
            raise TypeError(f"expected a pathwave.NavMesh, not {type(mesh).__name__}")
        super().__init__(_native.MeshSpace(start(**settings), mesh._native), is_grid=False)
        self.mesh = mesh

    def edit(
        self,
        add: Mapping[int, ArrayLike] | None = None,
        remove: Sequence[int] = (),
        *,
        heights: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        """Adds and removes obstacles. See `NavMesh.edited`."""
        mesh = self.mesh.edited(add, remove, heights=heights)
        self._native.replace(mesh._native)
        self.mesh = mesh
