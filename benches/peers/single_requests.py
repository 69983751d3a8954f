"""Pathwave's Python package and its peers, for the `from_python` benchmark.

Reads the weights as bytes from standard input, and then the requests as int64. Writes the seconds
for each column of the table, as float64.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyastar2d
import tcod.path

import pathwave


def main() -> None:
    height, width = map(int, sys.argv[1:])
    data = sys.stdin.buffer.read()
    weights = np.frombuffer(data, np.uint8, height * width).reshape(height, width)
    starts, goals = np.frombuffer(data[weights.size :], np.int64).reshape(2, -1, 2)

    singles = list(zip(starts.tolist(), goals.tolist(), strict=True))

    def each(solve: Callable[[Any, Any], Any]) -> float:
        began = time.perf_counter()
        paths = [solve(*ends) for ends in singles]
        seconds = time.perf_counter() - began
        for path, (start, goal) in zip(paths, singles, strict=True):
            assert start == goal or list(path[-1]) == goal, f"no path from {start} to {goal}"
        return seconds / len(singles)

    # The peers cannot keep from cutting corners, and pyastar2d prices a diagonal as 1.
    cold, warm = (pathwave.Engine(weights, backend="cpu", threads=1) for _ in range(2))
    warm.prepare()
    cutting = pathwave.Profile(diagonal="always")
    floats = np.where(weights == 0, np.inf, weights).astype(np.float32)
    libtcod = tcod.path.AStar(weights, diagonal=239 / 169)
    seconds = [
        each(lambda *ends: warm.find_paths(*ends)[0]),
        each(lambda *ends: cold.find_paths(*ends)[0]),
        each(
            lambda start, goal: pathwave.find_paths(weights, start, goal, "cpu", profile=cutting)[0]
        ),
        each(lambda start, goal: pyastar2d.astar_path(floats, start, goal, True)),
        each(lambda start, goal: libtcod.get_path(*start, *goal)),
    ]
    sys.stdout.buffer.write(np.array(seconds, "<f8").tobytes())


if __name__ == "__main__":
    main()
