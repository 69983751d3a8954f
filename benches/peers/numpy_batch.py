"""A batch from NumPy arrays, for the `targets` benchmark.

Reads the weights as bytes from standard input, and then the requests as int64. Writes the sum of
the integer costs and the median seconds of a batch, as float64.
"""

import statistics
import sys
import time

import numpy as np

import pathwave


def main() -> None:
    height, width, n_runs = map(int, sys.argv[1:])
    data = sys.stdin.buffer.read()
    weights = np.frombuffer(data, np.uint8, height * width).reshape(height, width)
    starts, goals = np.frombuffer(data[weights.size :], np.int64).reshape(2, -1, 2)

    engine = pathwave.Engine(weights, gpu_memory=2 << 30)
    engine.prepare()
    total = int(engine.find_paths(starts, goals).integer_costs.sum(dtype=np.uint64))
    times = []
    for _ in range(n_runs):
        began = time.perf_counter()
        paths = engine.find_paths(starts, goals)
        times.append(time.perf_counter() - began)
        # Rust does not count the time to free its answers either.
        del paths
    sys.stdout.buffer.write(np.array([total, statistics.median(times)], "<f8").tobytes())


if __name__ == "__main__":
    main()
