"""Maps and profiles: values that never change."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Floats, Indices
from ._hex import HexLayout, as_layout
from ._links import Links, link_kinds, new_links
from ._stored import Stored

# A position that no snap brings onto a map.
_NOWHERE = -(2**31)

# The share by which rounding may change a cost without a warning.
PROMISED_ERROR = 0.001


class Map(Stored):
    """A grid of weights. A step costs its length times the weight of the cell that it enters.

    **0, False, inf, NaN and masked cells are walls.** So in a boolean array True is open ground:
    give `~obstacles`. Ground that is free to cross needs a small weight, not 0.

    Whole numbers up to 255 are *terrains*, whatever the dtype. They are exact and the fastest, and
    a `Profile` can give them other weights. Any other number makes all the weights *wide*, and
    costs are then rounded by at most `rounding_error`.

    Args:
        weights: Two dimensions, in any real dtype, order and stride. They are copied.
        nodata: A value that is a wall too.
        wide: Make the weights wide even so, with room for edits, overlays and inflation.
        mean_weights: Charge a step the mean of its two cells, as `skimage.graph.MCP_Geometric` does.
        scale: The integer cost of a step at weight 1. The default is derived from the weights.
        hex: The cells are hexagons in this `HexLayout`, and a step to any neighbour has length 1.

    >>> world = Map(np.array([[0.5, np.nan], [2.0, -9999]]), nodata=-9999)
    >>> world.weights
    array([[0.5, 0. ],
           [2. , 0. ]])
    """

    def __init__(
        self,
        weights: ArrayLike,
        *,
        nodata: float | None = None,
        wide: bool = False,
        mean_weights: bool = False,
        scale: float | None = None,
        hex: HexLayout | str | None = None,
    ) -> None:
        array = _arrays.weights(weights)
        if array.ndim != 2:
            raise ValueError(f"weights must have two dimensions, not the shape {array.shape}")
        _native.Map.check_shape(*array.shape)
        dtype = {"b1": np.uint8, "u1": np.uint8, "f4": np.float32}.get(array.dtype.str[1:])
        array = _arrays.plain(array, dtype or np.float64)
        self._native = _native.Map(array, nodata, bool(wide), bool(mean_weights), scale, hex)
        if self.rounding_error > PROMISED_ERROR:
            warnings.warn(
                f"at this scale a cost may be off by {self.rounding_error:.2%}; "
                "if the greatest weight marks walls or missing data, name it with Map(nodata=...)",
                stacklevel=2,
            )

    @classmethod
    def _of(cls, native: _native.Map) -> Map:
        world = cls.__new__(cls)
        world._native = native
        return world

    @classmethod
    def from_floors(cls, floors: Iterable[Map | ArrayLike]) -> Map:
        """One map that has each of `floors`, side by side. Only links lead from one to another.

        The first keeps its positions, and `on_floor` gives those of the others.

        >>> house = Map.from_floors([np.ones((2, 3)), np.ones((1, 2))])
        >>> hatch = house.on_floor(1, (0, 1))
        >>> pathwave.find_paths(house.with_links((0, 2), hatch, 4), (0, 0), hatch).costs
        array([6.])
        """
        return cls._of(_native.Map.from_floors([as_map(floor)._native for floor in floors]))

    @property
    def floors(self) -> list[tuple[slice, slice]]:
        """Where each floor lies, as an index of the weights, of a field or of an `Engine`."""
        return [np.s_[top : top + h, left : left + w] for top, left, h, w in self._native.floors()]

    def on_floor(self, floor: ArrayLike, positions: ArrayLike) -> Indices:
        """The map's positions for these of one floor, or of a floor each.

        One that its floor does not have becomes one far off the map.
        """
        floors, own = np.array(self._native.floors()), _arrays.positions(positions, "positions")
        numbers = _arrays.whole(floor, "floor").reshape(-1)
        if ((numbers < 0) | (numbers >= len(floors))).any():
            raise IndexError(f"the floors of this map are 0 to {len(floors) - 1}")
        is_inside = ((own >= 0) & (own < floors[numbers, 2:])).all(axis=1, keepdims=True)
        return np.where(is_inside, own + floors[numbers, :2], _NOWHERE)

    def floor_of(self, positions: ArrayLike) -> tuple[Indices, Indices]:
        """The floor of each position, or -1 if it has none, and its position on that."""
        given = _arrays.positions(positions, "positions")
        numbers, own = np.full(len(given), -1, np.int64), given.copy()
        for number, floor in enumerate(np.array(self._native.floors())):
            is_inside = ((given >= floor[:2]) & (given < floor[:2] + floor[2:])).all(axis=1)
            numbers[is_inside] = number
            own[is_inside] -= floor[:2]
        return numbers, own

    def with_links(
        self, starts: ArrayLike, ends: ArrayLike, costs: ArrayLike, *, kinds: ArrayLike = 0
    ) -> Map:
        """This map with further links: one-way moves between any two cells.

        Args:
            starts: Positions. One serves all ends.
            ends: Likewise. A unit can take a link if it fits at both.
            costs: All that each move costs, in cells times weight. That may be 0.
            kinds: From 0 to 255. A `Profile` says which a unit may take.
        """
        return self._of(self._native.with_links(new_links(starts, ends, costs, kinds)))

    @cached_property
    def links(self) -> Links:
        """Those that it has. A new one gets the id after the highest, so one may come again."""
        links = Links(*self._native.links())
        for column in links:
            column.flags.writeable = False
        return links

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return self._native.shape()

    @property
    def hex(self) -> HexLayout | None:
        """How the cells lie, if they are hexagons."""
        return as_layout(self._native.hex())

    @cached_property
    def weights(self) -> Floats:
        """The terrain or the wide weight of each cell, with 0 for a wall. It is read-only."""
        return _arrays.frozen(self._native.weights())

    @property
    def scale(self) -> float | None:
        """The integer cost of a step at weight 1, if the weights are wide."""
        return self._native.scale()

    @property
    def rounding_error(self) -> float:
        """The most by which rounding changes the cost of a path, as a share of it."""
        return self._native.rounding_error()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self._native == other._native

    def __repr__(self) -> str:
        return f"<Map of {'terrains' if self.scale is None else 'wide weights'}, {self.shape}>"

    def _state(self) -> tuple[Any, ...]:
        return (self._native.save(),)

    @classmethod
    def _restore(cls, *state: Any) -> Map:
        return cls._of(_native.Map.load(*state))


def as_map(weights: Map | ArrayLike) -> Map:
    return weights if isinstance(weights, Map) else Map(weights)


@dataclass(frozen=True)
class Profile(Stored):
    """One kind of unit. `dataclasses.replace` makes another from it.

    Args:
        weights: The weights of terrains, from 1 to 255, or 0 to block one. Any other terrain's
            weight is its number.
        unit_size: The unit covers a square of so many cells a side.
        radius: Or it is round, with this radius in cells.
        inflation: The radius in cells and the scaling per cell of Nav2's inflation.
        diagonal: When a diagonal step is allowed, by the two cells beside it. The default cuts no
            corners; "always" is the rule of tcod and scikit-image.
        step_costs: The ratio of a straight step to a diagonal one.
        link_kinds: The kinds of link that the unit may take. The default is all.

    >>> boat = Profile({0: 1, 1: 0}, diagonal="never")
    >>> pathwave.find_paths([[0, 0], [1, 0]], (0, 0), (1, 1), profile=boat).costs
    array([2.])
    """

    weights: Mapping[int, int] = field(default_factory=dict, hash=False)
    unit_size: int = 1
    radius: float = 0.0
    inflation: tuple[float, float] | None = None
    diagonal: Literal["both-free", "one-free", "always", "never"] = "both-free"
    step_costs: tuple[int, int] = (169, 239)
    link_kinds: Collection[int] | None = None
    _native: _native.Profile = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Mapping):
            raise TypeError("weights must map terrains to their weights, as in {0: 1}")
        table = bytearray(range(256))
        for terrain, weight in self.weights.items():
            if terrain not in range(256) or weight not in range(256):
                raise ValueError(
                    f"terrains and their weights are whole numbers from 0 to 255, "
                    f"not {terrain!r}: {weight!r}"
                )
            table[int(terrain)] = int(weight)
        if self.radius and self.unit_size != 1:
            raise ValueError("a unit has either a unit_size or a radius")
        if not all(0 <= number < 2**32 for number in (self.unit_size, *self.step_costs)):
            raise ValueError("unit_size and step_costs must be positive, and fit 32 bits")
        changed = {terrain: weight for terrain, weight in enumerate(table) if terrain != weight}
        object.__setattr__(self, "weights", MappingProxyType(changed))
        object.__setattr__(self, "step_costs", tuple(self.step_costs))
        if self.inflation is not None:
            object.__setattr__(self, "inflation", tuple(self.inflation))
        if self.link_kinds is not None:
            kinds = link_kinds(list(self.link_kinds), "link_kinds")
            object.__setattr__(self, "link_kinds", tuple(np.unique(kinds).tolist()))
        object.__setattr__(self, "_native", _native.Profile(bytes(table), *super()._state()[1:]))

    def _state(self) -> tuple[Any, ...]:
        return (dict(self.weights), *super()._state()[1:])


_WALKER = Profile()


def as_profile(profile: Profile | None) -> Profile:
    if not isinstance(profile, Profile | None):
        raise TypeError(f"profile must be a pathwave.Profile, not {type(profile).__name__}")
    return profile or _WALKER
