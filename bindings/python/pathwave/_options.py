"""The keywords that several calls share."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

Backend = Literal["auto", "gpu", "cpu"]
Algorithm = Literal[
    "auto", "astar", "dijkstra", "landmarks", "jps", "labels", "field", "hpa", "diffusion"
]
Progress = bool | Callable[[int, int], object] | None
FilePath = str | os.PathLike[str]


class EngineSettings(TypedDict, total=False):
    """Where an engine works. None of these changes an answer.

    backend: "auto" takes whichever of the CPU and a GPU is faster; or "gpu", or "cpu".
    gpu: The index of the GPU among `gpus()`. The default is the first.
    threads: The default is one for each core.
    gpu_memory: The most bytes of GPU memory. The default is 256 MiB.
    host_memory: The most bytes for indexes in the host's memory. The default is 1 GiB.
    """

    backend: Backend
    gpu: int
    threads: int | None
    gpu_memory: int | None
    host_memory: int | None


class _Common(TypedDict, total=False):
    algorithm: Algorithm
    progress: Progress


class MatrixOptions(_Common, total=False):
    """How paths on a map are found.

    algorithm: All but "hpa" and "diffusion" give the same, optimal path. The default is "auto".
    progress: True shows a bar. A function is called now and then with the number of requests
        that are answered, and the number in all.
    cluster_size: The side of the clusters of "hpa".
    smooth: Whether to straighten the paths to any angle.
    """

    cluster_size: int | None
    smooth: bool


class RouteOptions(_Common, total=False):
    """`algorithm` and `progress` as in `MatrixOptions`, and:

    cost_limit: A costlier path is not searched for, and has the status OVER_LIMIT.
    first_turns: Keep only the start and this many turns, or on a graph arcs. 0 gives costs alone.
    """

    cost_limit: float | None
    first_turns: int | None


class PathOptions(MatrixOptions, RouteOptions, total=False):
    """All of `MatrixOptions` and `RouteOptions`, and:

    partial: If no goal can be reached, go as near as can be, with the status PARTIAL.
    escape: Let a unit that starts in a wall step out of it.
    within: Every cell within this distance of a goal is a goal.
    snap: An end where the unit does not fit moves by up to this distance to where it does.
    """

    partial: bool
    escape: bool
    within: float
    snap: float


class AnyAngleOptions(RouteOptions, total=False):
    """All of `RouteOptions`, and `partial` and `snap` as in `PathOptions`. Costs are lengths."""

    partial: bool
    snap: float


class ReadOptions(TypedDict, total=False):
    """How a map file is read. Each does what the command's flag of that name does.

    headroom: Leave the scale of wide weights room for inflation and overlays.
    """

    threshold: int
    grey_weights: bool
    collision_layer: str
    collision_property: str
    collision_tiles: Sequence[int]
    layers: Sequence[str]
    weight_property: str
    level: str
    hex: str
    profile: FilePath
    nodata: float
    mean_weights: bool
    scale: float
    headroom: bool
    keepout: Sequence[FilePath]
    speed_masks: Sequence[FilePath]
