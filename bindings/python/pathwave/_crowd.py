"""Agents that walk to their goals, and keep apart."""

from __future__ import annotations

import enum
import operator
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._arrays import Floats, Indices


class AgentStatus(enum.IntEnum):
    """What an agent is doing. One that is STUCK goes on trying."""

    IDLE = 0
    MOVING = 1
    ARRIVED = 2
    STUCK = 3
    NO_PATH = 4


class Agents(NamedTuple):
    """A crowd as it was when it was read, with an entry for each agent.

    Attributes:
        ids: Which they are.
        positions: Their centres as (row, column). That of the cell (0, 0) is (0.5, 0.5).
        velocities: In cells a step.
        radii: In cells.
        statuses: The values of `AgentStatus`.
    """

    ids: NDArray[np.uint64]
    positions: Floats
    velocities: Floats
    radii: Floats
    statuses: NDArray[np.uint8]


def _ids(given: ArrayLike) -> NDArray[np.uint64]:
    return _arrays.whole(given, "agents").reshape(-1).view(np.uint64)


def _each(given: ArrayLike, name: str, count: int) -> Floats:
    array = _arrays.numbers(given, name)
    if array.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or {count}, not of the shape {array.shape}")
    return _arrays.plain(np.broadcast_to(array, count), np.float64)


def _goals(given: ArrayLike | None, count: int) -> Indices | None:
    if given is None:
        return None
    goals = _arrays.positions(given, "goals")
    if len(goals) not in (1, count):
        raise ValueError(f"there are {count} agents, but {len(goals)} goals")
    return _arrays.plain(np.broadcast_to(goals, (count, 2)), np.int64)


class Crowd:
    """Agents on a layer, whose edits they follow. `Layer.crowd` makes one.

    It is the same, bit for bit, on every backend. A batch with a fault changes nothing.

    >>> crowd = pathwave.Engine(np.ones((5, 12))).crowd()
    >>> ids = crowd.add([(2.5, 0.5), (2.5, 11.5)], goals=[(2, 11), (2, 0)])
    >>> crowd.step(100)
    >>> crowd.read().positions.tolist()
    [[2.5, 11.5], [2.5, 0.5]]
    """

    def __init__(self, native: _native.Crowd, shape: tuple[int, int]) -> None:
        self._native, self._shape = native, shape

    def add(
        self,
        positions: ArrayLike,
        goals: ArrayLike | None = None,
        *,
        radius: ArrayLike = 0.4,
        speed: ArrayLike = 0.15,
        mass: ArrayLike = 100,
    ) -> NDArray[np.uint64]:
        """Adds agents, and returns their ids. They may overlap, and will then part.

        Args:
            positions: Points as (row, column). The centre of the cell (0, 0) is (0.5, 0.5).
            goals: A cell for each, or one for all. Without any they stay.
            radius: From 1/32 to 8 cells.
            speed: In cells a step on ground of weight 1: at most 16, and at most 32 radii.
            mass: From 1 to 65,535. Each gives way in proportion to the other's.
        """
        points = _arrays.real_pairs(positions, "positions", "(row, column)")
        count = len(points)
        masses = _each(_arrays.whole(mass, "mass"), "mass", count)
        if not ((masses >= 1) & (masses < 2**16)).all():
            raise ValueError("mass must be from 1 to 65,535")
        columns = [points, _each(radius, "radius", count), _each(speed, "speed", count), masses]
        table = _arrays.plain(np.column_stack(columns), np.float64)
        return self._native.add(table, _goals(goals, count))

    def remove(self, agents: ArrayLike) -> None:
        """Removes the agents with these ids. The ids of the others stay valid."""
        self._native.remove(_ids(agents))

    def send(self, agents: ArrayLike, goals: ArrayLike | None) -> None:
        """Sends each agent to its cell, or all to one. With None they stay where they are."""
        ids = _ids(agents)
        self._native.send(ids, _goals(goals, len(ids)))

    def send_along(self, agents: ArrayLike, path: ArrayLike) -> None:
        """Sends them past each cell of `path` in turn, such as `Paths.turning_points`."""
        self._native.send_along(_ids(agents), _arrays.positions(path, "path"))

    def send_to_any(self, agents: ArrayLike, goals: ArrayLike, *, within: float = 0.0) -> None:
        """Sends them along one field, each to the cheapest of `goals`: positions, or a mask."""
        cells = _arrays.position_set(goals, "goals", self._shape)
        self._native.send_to_any(_ids(agents), cells, within)

    def send_formation(
        self, agents: ArrayLike, centre: ArrayLike, shape: ArrayLike = ()
    ) -> NDArray[np.int32]:
        """Sends each to a place of its own around `centre`, and returns those.

        The offsets in `shape` are taken first, where there is room.
        """
        centres = _arrays.positions(centre, "centre").tolist()
        if len(centres) != 1:
            raise ValueError(f"centre must be one (row, column) pair, not {len(centres)}")
        offsets = _arrays.positions(shape, "shape")
        return self._native.send_formation(_ids(agents), centres[0], offsets)

    def step(self, n_steps: int = 1) -> None:
        """Takes steps. After Ctrl-C the crowd is whole, and `n_steps` tells how far it got."""
        if not 0 <= operator.index(n_steps) < 2**32:
            raise ValueError(f"n_steps must be from 0 to {2**32 - 1}, not {n_steps}")
        self._native.step(n_steps)

    def read(self) -> Agents:
        """The agents as they are now. Until any is removed, they are in the order given."""
        return Agents(*self._native.read())

    def save(self) -> bytes:
        """All of it but its map, for `Layer.crowd`."""
        return self._native.save()

    @property
    def n_steps(self) -> int:
        """The steps that it has taken."""
        return self._native.counts()[1]

    def __len__(self) -> int:
        return self._native.counts()[0]

    def __repr__(self) -> str:
        return f"<Crowd of {len(self)} agents, after {self.n_steps} steps>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a crowd stays in its engine; keep the bytes of its .save()")
