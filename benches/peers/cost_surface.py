"""scikit-image's cost surface, for the `targets` benchmark.

Reads a square of float32 weights from standard input. Writes the seconds that the search
took and then the cost of each cell, as float64.
"""

import sys
import time

import numpy as np
from skimage.graph import MCP_Geometric


def main() -> None:
    side, x, y = map(int, sys.argv[1:])
    weights = np.frombuffer(sys.stdin.buffer.read(), "<f4").reshape(side, side)
    search = MCP_Geometric(np.where(np.isnan(weights), np.inf, weights.astype(np.float64)))
    began = time.perf_counter()
    costs, _ = search.find_costs([(y, x)])
    seconds = time.perf_counter() - began
    sys.stdout.buffer.write(np.append(seconds, costs).astype("<f8").tobytes())


if __name__ == "__main__":
    main()
