"""Spreads a batch or a matrix over a Dask cluster. The answers equal those of one machine.

Each worker keeps the engine of the last map that it was given, so a further call on that map
finds its indexes built. If a worker dies, Dask gives its chunks to the others.

    from distributed import Client
    import pathwave.dask

    paths = pathwave.dask.find_paths(Client("scheduler:8786"), weights, starts, goals)
"""

from __future__ import annotations

import hashlib
import pickle
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._answers import Answers, AnyAnglePaths, Paths, Routes
from ._arrays import Floats, Indices
from ._engine import Engine, MeshEngine
from ._graph import Graph, GraphEngine, as_graph
from ._map import Map, Profile, as_map, as_profile
from ._mesh import NavMesh
from ._options import AnyAngleOptions, EngineSettings, MatrixOptions, PathOptions, RouteOptions
from ._progress import blocks, reporter

if TYPE_CHECKING:
    from distributed import Client
    from typing_extensions import Unpack

__all__ = ["cost_matrix", "find_paths"]

# Enough to even out the workers, and to lose little with one that dies.
_CHUNKS_PER_WORKER = 8

_kept: dict[str, Engine | GraphEngine | MeshEngine] = {}
_lock = threading.Lock()


@overload
def find_paths(
    client: Client,
    world: Graph,
    starts: ArrayLike,
    goals: ArrayLike,
    *,
    settings: EngineSettings | None = None,
    n_chunks: int | None = None,
    **options: Unpack[RouteOptions],
) -> Routes: ...
@overload
def find_paths(
    client: Client,
    world: NavMesh,
    starts: ArrayLike,
    goals: ArrayLike,
    *,
    settings: EngineSettings | None = None,
    n_chunks: int | None = None,
    **options: Unpack[AnyAngleOptions],
) -> AnyAnglePaths: ...
@overload
def find_paths(
    client: Client,
    world: Map | ArrayLike,
    starts: ArrayLike,
    goals: ArrayLike,
    *,
    profile: Profile | None = None,
    settings: EngineSettings | None = None,
    n_chunks: int | None = None,
    **options: Unpack[PathOptions],
) -> Paths: ...
def find_paths(
    client: Client,
    world: Any,
    starts: ArrayLike,
    goals: ArrayLike,
    *,
    profile: Profile | None = None,
    settings: EngineSettings | None = None,
    n_chunks: int | None = None,
    **options: Any,
) -> Answers:
    """Like `Engine.find_paths` or `GraphEngine.find_paths`, on the workers of `client`.

    Args:
        world: Weights, a `Map`, a `NavMesh`, a `Graph` or a SciPy sparse matrix.
        settings: For each worker's engine. Give `threads` where workers share a machine.
        n_chunks: The number of tasks. The default is eight for each worker.
    """
    job = _Job(client, world, profile, settings)
    starts, goals = _arrays.matched(job.places(starts, "starts"), job.places(goals, "goals"))
    n_chunks = job.count(n_chunks, len(starts))
    chunks = zip(np.array_split(starts, n_chunks), np.array_split(goals, n_chunks), strict=True)
    sized = [(*chunk, len(chunk[0])) for chunk in chunks]
    return Answers.concatenate(job.run("find_paths", sized, options))


def cost_matrix(
    client: Client,
    world: Map | NavMesh | Graph | ArrayLike,
    starts: ArrayLike,
    goals: ArrayLike | None = None,
    *,
    profile: Profile | None = None,
    settings: EngineSettings | None = None,
    n_chunks: int | None = None,
    **options: Unpack[MatrixOptions],
) -> Floats:
    """Like `Engine.cost_matrix` or `GraphEngine.cost_matrix`. See `find_paths`."""
    job = _Job(client, world, profile, settings)
    starts = job.places(starts, "starts")
    goals = starts if goals is None else job.places(goals, "goals")
    axis, parts = blocks(starts, goals, job.count(n_chunks, min(len(starts), len(goals))))
    sized = [(rows, columns, len(rows) * len(columns)) for rows, columns in parts]
    return np.concatenate(job.run("cost_matrix", sized, options), axis)


class _Job:
    def __init__(
        self, client: Any, world: Any, profile: Profile | None, settings: EngineSettings | None
    ) -> None:
        self.places: Callable[[ArrayLike, str], NDArray[Any]] = _arrays.positions
        engine: tuple[type, tuple[Any, ...]]
        if isinstance(world, NavMesh):
            engine, self.places = (MeshEngine, (world,)), _arrays.points
        elif isinstance(world, Graph) or hasattr(world, "tocsr"):
            engine, self.places = (GraphEngine, (as_graph(world),)), _arrays.nodes
        else:
            engine = Engine, (as_map(world), as_profile(profile))
        if profile is not None and engine[0] is not Engine:
            raise TypeError("only a map has a profile")
        self.recipe = pickle.dumps((*engine, settings or {}))
        self.client = client

    def count(self, n_chunks: int | None, n_items: int) -> int:
        if n_chunks is None:
            n_chunks = _CHUNKS_PER_WORKER * max(len(self.client.nthreads()), 1)
        elif n_chunks < 1:
            raise ValueError(f"n_chunks must be at least 1, not {n_chunks}")
        return max(min(n_chunks, n_items), 1)

    def run(
        self,
        method: str,
        chunks: Sequence[tuple[Indices, Indices, int]],
        options: Mapping[str, Any],
    ) -> list[Any]:
        """Each chunk has starts, goals, and the number of answers that they make."""
        from distributed import as_completed

        rest = dict(options)
        progress = rest.pop("progress", None)
        key = f"pathwave-world-{hashlib.sha256(self.recipe).hexdigest()}"
        # Unlike scattered data, the result of a task is made again if its workers die.
        recipe = self.client.submit(bytes, self.recipe, key=key)
        sizes = {
            self.client.submit(_solve, key, recipe, method, starts, goals, rest, pure=False): size
            for starts, goals, size in chunks
        }
        results, n_done, n_answers = {}, 0, sum(sizes.values())
        try:
            with reporter(progress) as report:
                for future in as_completed(sizes, loop=self.client.loop):  # type: ignore[no-untyped-call]
                    results[future] = future.result()
                    n_done += sizes[future]
                    report(n_done, n_answers)
        except BaseException:
            self.client.cancel(list(sizes))
            raise
        return [results[future] for future in sizes]


def _solve(
    key: str, recipe: bytes, method: str, starts: Indices, goals: Indices, options: dict[str, Any]
) -> Any:
    with _lock:
        if key not in _kept:
            _kept.clear()
            kind, arguments, settings = pickle.loads(recipe)
            _kept[key] = kind(*arguments, **settings)
        engine = _kept[key]
    return getattr(engine, method)(starts, goals, **options)
