"""Pictures of maps, paths and fields."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._answers import AnyAnglePaths, Paths, Status
from ._arrays import plain
from ._field import Field
from ._map import Map, Profile, as_map, as_profile
from ._mesh import NavMesh
from ._options import FilePath


class Picture:
    """A mesh, or a map in which costlier ground is darker, with a field and paths drawn on it.

    A notebook shows it, `np.asarray` gives its RGB pixels, and Matplotlib's `imshow` takes it.

    >>> weights = [[1, 0, 1], [1, 1, 1]]
    >>> picture = Picture(weights, pathwave.find_paths(weights, (0, 0), (0, 2)))
    >>> np.asarray(picture).dtype
    dtype('uint8')
    """

    def __init__(
        self,
        weights: Map | NavMesh | ArrayLike,
        *drawn: Paths | AnyAnglePaths | Field,
        profile: Profile | None = None,
    ) -> None:
        if isinstance(weights, NavMesh):
            self._native, shape = _native.Picture.of_mesh(weights._native), None
        else:
            world = as_map(weights)
            self._native, shape = (
                _native.Picture(world._native, as_profile(profile)._native),
                world.shape,
            )
        for item in drawn:
            if isinstance(item, AnyAnglePaths):
                for points, status in zip(item, item.statuses, strict=True):
                    line = plain(points if shape is None else points[:, ::-1], np.float64)
                    self._native.draw_line(line, bool(status == Status.PARTIAL))
            elif shape is None:
                raise TypeError(f"AnyAnglePaths can be drawn on a mesh, not {type(item).__name__}")
            elif isinstance(item, Paths):
                self._native.draw_paths(item._native)
            elif not isinstance(item, Field):
                raise TypeError(f"Paths and a Field can be drawn, not {type(item).__name__}")
            elif item.directions.shape != shape:
                raise ValueError(f"the field is {item.directions.shape}, but the map {shape}")
            else:
                self._native.draw_field(
                    plain(item.costs, np.float64), plain(item.directions, np.int8)
                )

    def save(self, path: FilePath) -> None:
        """Writes a PNG file, whole or not at all."""
        if not str(path).lower().endswith(".png"):
            raise ValueError(f"{path}: the name must end in .png")
        self._native.save(path)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._native.pixels(), dtype)

    def _repr_png_(self) -> bytes:
        return self._native.to_png()
