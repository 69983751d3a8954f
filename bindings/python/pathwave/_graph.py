"""Directed graphs: waypoints, road networks, sparse matrices."""

from __future__ import annotations

import math
import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._answers import Columns, Routes, Status
from ._arrays import Floats, Indices
from ._engine import start
from ._map import PROMISED_ERROR
from ._options import Algorithm, EngineSettings, Progress, RouteOptions
from ._progress import run_batch, run_matrix
from ._stored import Stored

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MAX_COST = 2**32 - 2


class Graph(Stored):
    """A directed graph whose nodes count from 0. It never changes; the copy in a `GraphEngine` can.

    Searches sum integers. Whole weights are kept as they are, and others are rounded at the finest
    scale at which no path can overflow. A weight of 0 is a free arc, and one of inf or NaN is none.

    Args:
        sources, targets, weights: One of each for each arc.
        n_nodes: The default is one more than the greatest node.
        directed: If false, each arc leads both ways.
        positions: Two or three coordinates for each node, in any unit. They only speed up A*.
        scale: The integer cost of a weight of 1, if not the default.

    Attributes:
        n_nodes: The number of nodes.
        scale: The integer cost of a weight of 1. Each arc is rounded by at most `0.5 / scale`.

    >>> Graph([0, 1], [1, 2], [0.5, 2.25])
    <Graph of 3 nodes and 2 arcs>
    """

    n_nodes: int
    scale: float
    _arcs: NDArray[np.uint32]
    _positions: Floats | None

    def __init__(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike,
        *,
        n_nodes: int | None = None,
        directed: bool = True,
        positions: ArrayLike | None = None,
        scale: float | None = None,
    ) -> None:
        sources, targets = _arrays.nodes(sources, "sources"), _arrays.nodes(targets, "targets")
        weights = _arrays.plain(_arrays.numbers(weights, "weights", "biuf"), np.float64)
        if not sources.shape == targets.shape == weights.shape:
            raise ValueError("sources, targets and weights must have one dimension, and one length")
        if (weights < 0).any():
            raise ValueError(f"arc {np.argmax(weights < 0)} has a negative weight")
        ends = np.stack([sources, targets], axis=1)
        self.n_nodes = int(ends.max(initial=-1)) + 1 if n_nodes is None else operator.index(n_nodes)
        if not 0 <= self.n_nodes <= _native.MAX_NODES:
            raise ValueError(f"a graph has 0 to {_native.MAX_NODES} nodes, not {self.n_nodes}")
        _check_nodes(ends, self.n_nodes)

        is_arc = np.isfinite(weights)
        ends, weights = ends[is_arc], weights[is_arc]
        if not directed:
            ends, weights = np.concatenate([ends, ends[:, ::-1]]), np.tile(weights, 2)
        self.scale = _derive_scale(ends[:, 0], weights) if scale is None else float(scale)
        self._arcs = np.column_stack([ends, _round(weights, self.scale)]).astype(np.uint32)
        self._positions = None if positions is None else _in_space(positions, self.n_nodes)

    @classmethod
    def from_sparse(
        cls,
        matrix: Any,
        *,
        directed: bool = True,
        positions: ArrayLike | None = None,
        scale: float | None = None,
    ) -> Graph:
        """From a square SciPy sparse matrix or array of any format, as `scipy.sparse.csgraph` has it.

        Entry (i, j) is the arc from i to j. A stored 0 is a free arc.
        """
        if not hasattr(matrix, "tocsr"):
            raise TypeError(f"expected a SciPy sparse matrix, not {type(matrix).__name__}")
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"the matrix must be square, not of the shape {matrix.shape}")
        arcs = matrix.tocsr().tocoo()
        return cls(
            arcs.row,
            arcs.col,
            arcs.data,
            n_nodes=matrix.shape[0],
            directed=directed,
            positions=positions,
            scale=scale,
        )

    def __repr__(self) -> str:
        return f"<Graph of {self.n_nodes} nodes and {len(self._arcs)} arcs>"

    def _state(self) -> tuple[Any, ...]:
        return self.n_nodes, self._arcs, self._positions, self.scale

    @classmethod
    def _restore(cls, *state: Any) -> Graph:
        graph = cls.__new__(cls)
        graph.n_nodes, graph._arcs, graph._positions, graph.scale = state
        return graph


def _check_nodes(nodes: Indices, n_nodes: int) -> None:
    if (strays := nodes[(nodes < 0) | (nodes >= n_nodes)]).size:
        raise IndexError(f"node {strays[0]} is not among the {n_nodes} nodes")


def _cost_bound(sources: NDArray[Any], weights: Floats) -> float:
    """A cheapest path leaves each node at most once. The sum is exact, so all machines agree."""
    costliest = np.zeros(int(sources.max(initial=0)) + 1)
    np.maximum.at(costliest, sources, weights)
    return math.fsum(costliest)


def _derive_scale(sources: Indices, weights: Floats) -> float:
    if (weights == np.floor(weights)).all() and (weights <= _MAX_COST).all():
        return 1.0
    # Each step may be rounded up by a half.
    _, exponent = math.frexp((_MAX_COST - _native.MAX_NODES / 2) / _cost_bound(sources, weights))
    return math.ldexp(1.0, exponent - 1)


def _round(weights: Floats, scale: float) -> Floats:
    exact = weights * scale
    if not 1e-150 <= scale <= 1e150 or (exact > _MAX_COST).any():
        raise ValueError(f"the weights do not fit 32 bits at a scale of {scale}")
    costs: Floats = np.rint(exact)
    errors = abs(costs - exact)[exact > 0] / exact[exact > 0]
    if errors.size and (errors.mean() > PROMISED_ERROR or errors.max() > 10 * PROMISED_ERROR):
        warnings.warn(
            f"at a scale of {scale:g} a weight is off by up to {errors.max():.2%}; "
            "give a greater scale if no path costs over 2**32 / scale",
            stacklevel=3,
        )
    return costs


def _in_space(positions: ArrayLike, n_nodes: int) -> Floats:
    array = _arrays.numbers(positions, "positions").astype(np.float64)
    if array.shape not in ((n_nodes, 2), (n_nodes, 3)) or not np.isfinite(array).all():
        raise ValueError(f"positions must be finite, of the shape ({n_nodes}, 2) or ({n_nodes}, 3)")
    return np.pad(array, [(0, 0), (0, 3 - array.shape[1])])


def as_graph(graph: Graph | Any) -> Graph:
    return graph if isinstance(graph, Graph) else Graph.from_sparse(graph)


class GraphEngine:
    """Keeps a graph, and the indexes that it builds for it, from one call to the next.

    Of equally cheap routes it gives that with the fewest arcs, and then the lowest nodes.

    Each call that edits it makes all of its edits, or after an error none. It may take a pass over
    the whole graph, so make many in one call.

    Args:
        graph: A `Graph`, or a SciPy sparse matrix.
        **settings: See `EngineSettings`.

    >>> engine = GraphEngine(Graph([0, 1, 0], [1, 2, 2], [4, 5, 12]))
    >>> routes = engine.find_paths([0, 2], [2, 0])
    >>> routes.costs, routes[0].tolist()
    (array([ 9., inf]), [0, 1, 2])
    >>> engine.close_arcs(1, 2)
    >>> engine.find_paths(0, 2).costs
    array([12.])
    """

    def __init__(self, graph: Graph | Any, **settings: Unpack[EngineSettings]) -> None:
        graph = as_graph(graph)
        self._graph: Graph | None = graph
        self._n_nodes, self._scale, positions = graph.n_nodes, graph.scale, graph._positions
        self._has_positions = positions is not None
        self._native = _native.Graph(
            start(**settings),
            graph.n_nodes,
            _arrays.plain(graph._arcs, np.uint32),
            None if positions is None else _arrays.plain(positions, np.float64),
            graph.scale,
        )
        sources, _, costs = graph._arcs.T
        self._cost_bound = _cost_bound(sources, costs.astype(np.float64))

    @property
    def graph(self) -> Graph:
        """The graph as it is now, without its closed arcs. A removed node is one without arcs."""
        self._graph = self._graph or Graph._restore(*self._native.parts(), self._scale)
        return self._graph

    def set_arcs(self, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike) -> None:
        """Gives arcs weights, at the graph's scale, and adds those that are not there."""
        weights = _arrays.numbers(weights, "weights", "biuf").astype(np.float64).reshape(-1)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("weights must be finite, and not negative; see close_arcs")
        self._edit_arcs("set", sources, targets, _round(weights, self._scale))

    def close_arcs(self, sources: ArrayLike, targets: ArrayLike) -> None:
        """Keeps routes off some arcs until they are opened again. They keep their weights."""
        self._edit_arcs("close", sources, targets)

    def open_arcs(self, sources: ArrayLike, targets: ArrayLike) -> None:
        """Opens arcs that are closed."""
        self._edit_arcs("open", sources, targets)

    def remove_arcs(self, sources: ArrayLike, targets: ArrayLike) -> None:
        """Removes arcs, open or closed."""
        self._edit_arcs("remove", sources, targets)

    def _edit_arcs(
        self, kind: str, sources: ArrayLike, targets: ArrayLike, costs: ArrayLike = 0
    ) -> None:
        ends = _arrays.nodes(sources, "sources"), _arrays.nodes(targets, "targets")
        _check_nodes(np.concatenate(ends), self._n_nodes)
        arcs = _arrays.plain(np.column_stack(np.broadcast_arrays(*ends, costs)), np.uint32)
        self._edited(self._native.edit_arcs(kind, arcs))
        self._cost_bound += float(arcs[:, 2].sum(dtype=np.float64))

    def add_nodes(self, count: int, positions: ArrayLike | None = None) -> Indices:
        """Adds nodes without arcs, and returns them. They need positions if the others have any."""
        if not 0 <= operator.index(count) <= _native.MAX_NODES:
            raise ValueError(f"a graph has 0 to {_native.MAX_NODES} nodes, not {count}")
        if self._has_positions != (positions is not None):
            raise ValueError("either all nodes have positions, or none")
        positions = _in_space(np.zeros((count, 3)) if positions is None else positions, count)
        n_nodes = self._edited(self._native.add_nodes(_arrays.plain(positions, np.float64)))
        return np.arange(n_nodes - count, n_nodes, dtype=np.int64)

    def remove_nodes(self, nodes: ArrayLike) -> None:
        """Removes nodes and their arcs. The others keep their numbers."""
        nodes = _arrays.nodes(nodes, "nodes")
        _check_nodes(nodes, self._n_nodes)
        self._edited(self._native.remove_nodes(nodes))

    def _edited(self, n_nodes: int) -> int:
        self._graph, self._n_nodes = None, max(self._n_nodes, n_nodes)
        return n_nodes

    def find_paths(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[RouteOptions]
    ) -> Routes:
        """The cheapest route from each start to its goal. One start or one goal serves all."""
        ends = _arrays.matched(_arrays.nodes(starts, "starts"), _arrays.nodes(goals, "goals"))
        columns, device = run_batch(self._native.find_paths, *ends, options)
        return Routes(Columns(*columns), device, self._scale)

    def find_paths_to_any(
        self, starts: ArrayLike, goals: ArrayLike, **options: Unpack[RouteOptions]
    ) -> Routes:
        """The route from each start to whichever of `goals` is cheapest to reach."""
        ends = _arrays.nodes(starts, "starts"), _arrays.nodes(goals, "goals")
        columns, device = run_batch(self._native.find_paths_to_any, *ends, options)
        return Routes(Columns(*columns), device, self._scale)

    def cost_matrix(
        self,
        starts: ArrayLike,
        goals: ArrayLike | None = None,
        *,
        algorithm: Algorithm = "auto",
        progress: Progress = None,
    ) -> Floats:
        """A row for each start and a column for each goal, with inf where there is no route.

        Without goals, the starts are the goals.
        """
        starts = _arrays.nodes(starts, "starts")
        goals = starts if goals is None else _arrays.nodes(goals, "goals")
        _check_nodes(np.concatenate([starts, goals]), self._n_nodes)
        options = {"algorithm": algorithm, "progress": progress}
        costs = run_matrix(self._native.cost_matrix, starts, goals, options)
        if self._cost_bound > _MAX_COST:
            rows, columns = np.isinf(costs).nonzero()
            missing = self.find_paths(starts[rows], goals[columns], first_turns=0)
            if (missing.statuses == Status.COST_OVERFLOW).any():
                raise OverflowError("a cost does not fit 32 bits; give the graph a smaller scale")
        return costs

    def prepare(self, algorithm: Algorithm = "auto") -> None:
        """Builds now what the algorithm needs. For "auto" that is labels, wherever they fit."""
        self._native.prepare({"algorithm": algorithm})
