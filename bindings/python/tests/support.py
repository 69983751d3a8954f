"""What the tests share: the Rust tests' dice and hash, a plain Dijkstra, and child processes."""

import heapq
import itertools
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[3]
_MASK = 2**64 - 1


class Dice:
    def __init__(self, seed):
        self.state = seed

    def roll(self, n_choices):
        bits = self.state = (self.state + 0x9E3779B97F4A7C15) & _MASK
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
        return (bits ^ bits >> 31) % n_choices


def hash_of(paths):
    value = 0xCBF29CE484222325
    for ix, cost in enumerate(paths.integer_costs):
        name = paths.status(ix).name.lower().encode()
        points = paths.turning_points(ix)[:, ::-1].astype("<i4").tobytes()
        for byte in name + int(cost).to_bytes(4, "little") + points:
            value = (value ^ byte) * 0x100000001B3 & _MASK
    return f"{value:016x}"


def scene(seed, shape=(30, 40), n_requests=25, max_weight=9):
    """Weights, starts and goals. Some of the ends are walls."""
    random = np.random.default_rng(seed)
    weights = random.integers(1, max_weight + 1, shape) * (random.random(shape) > 0.2)
    return weights, *random.integers(0, shape, (2, n_requests, 2))


def costs_from(weights, start, diagonal=239 / 169):
    """Eight directions, and no corner is cut."""
    costs = np.full(weights.shape, np.inf)
    heap = [(0.0, tuple(start))] if weights[tuple(start)] else []
    while heap:
        cost, (row, column) = heapq.heappop(heap)
        if costs[row, column] <= cost:
            continue
        costs[row, column] = cost
        for to in itertools.product(range(row - 1, row + 2), range(column - 1, column + 2)):
            is_on_map = 0 <= to[0] < weights.shape[0] and 0 <= to[1] < weights.shape[1]
            if is_on_map and weights[to] and weights[row, to[1]] and weights[to[0], column]:
                length = diagonal if to[0] != row and to[1] != column else 1
                heapq.heappush(heap, (cost + length * weights[to], to))
    return costs


def costs_between(weights, starts, goals, **keywords):
    ends = zip(starts, goals, strict=True)
    return [costs_from(weights, start, **keywords)[tuple(goal)] for start, goal in ends]


def programs_of_the_manual():
    return re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    )


def run_python(source):
    """What a fresh interpreter prints. One that hangs fails the test."""
    words = [sys.executable, "-c", textwrap.dedent(source)]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, timeout=120, check=True).stdout
