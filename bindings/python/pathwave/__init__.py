"""Batch pathfinding on any GPU: optimal paths, identical on every device and on the CPU.

Positions are (row, column). In an array of weights, 0, False, inf and NaN are walls.

>>> import pathwave
>>> paths = pathwave.find_paths([[1, 0, 1], [1, 1, 1]], [(0, 0)], [(0, 2)])
>>> paths.costs
array([4.])
>>> paths[0].tolist()
[[0, 0], [1, 0], [1, 1], [1, 2], [0, 2]]

To ask more than once, or to change the map, keep it in an `Engine`.
"""

from . import _native
from ._answers import AnyAnglePaths, Paths, Routes, Status
from ._any_angle import AnyAngle
from ._crowd import Agents, AgentStatus, Crowd
from ._engine import Engine, Layer, MeshEngine, Overlay, find_paths, gpus
from ._field import Field
from ._files import MapFile, Placement, read_graph, read_map, read_queries
from ._graph import Graph, GraphEngine
from ._hex import HexLayout
from ._links import Links
from ._map import Map, Profile
from ._mesh import NavMesh, read_mesh
from ._options import (
    Algorithm,
    AnyAngleOptions,
    Backend,
    EngineSettings,
    MatrixOptions,
    PathOptions,
    ReadOptions,
    RouteOptions,
)
from ._picture import Picture

__version__ = _native.VERSION

__all__ = [
    "AgentStatus",
    "Agents",
    "Algorithm",
    "AnyAngle",
    "AnyAngleOptions",
    "AnyAnglePaths",
    "Backend",
    "Crowd",
    "Engine",
    "EngineSettings",
    "Field",
    "Graph",
    "GraphEngine",
    "HexLayout",
    "Layer",
    "Links",
    "Map",
    "MapFile",
    "MatrixOptions",
    "MeshEngine",
    "NavMesh",
    "Overlay",
    "PathOptions",
    "Paths",
    "Picture",
    "Placement",
    "Profile",
    "ReadOptions",
    "RouteOptions",
    "Routes",
    "Status",
    "find_paths",
    "gpus",
    "read_graph",
    "read_map",
    "read_mesh",
    "read_queries",
]
