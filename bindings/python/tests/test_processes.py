"""Threads, signals, forks and progress."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python, scene

from pathwave import Engine

posix_only = pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs signals and fork")

# Uninterrupted, each of these calls would take far longer than a child process is given.
ENDLESS = """
import os, signal, threading, numpy as np, pathwave
random = np.random.default_rng(0)
engine = pathwave.Engine(random.integers(1, 99, (600, 600)), backend={backend!r}, gpu_memory=2**24)
starts, goals = random.integers(0, 600, (2, 200_000, 2))
# A shell's background job inherits SIGINT as ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    engine.{call}
except KeyboardInterrupt:
    print(engine.find_paths((0, 0), (0, 0)).costs)
"""


@posix_only
@pytest.mark.parametrize(
    "call",
    ["find_paths(starts, goals, algorithm='dijkstra')", "cost_matrix(starts[:9000], goals[:9000])"],
)
def test_a_long_call_releases_the_gil_and_stops_at_ctrl_c(backend, call):
    assert run_python(ENDLESS.format(backend=backend, call=call)) == "[0.]\n"


@posix_only
def test_a_forked_child_works_on_the_cpu_or_says_why_not(backend):
    printed = run_python(f"""
        import os, sys, pathwave
        ask = [[1, 2]], (0, 0), (0, 1)
        engine = pathwave.Engine(ask[0], backend={backend!r})
        engine.find_paths(*ask[1:]), pathwave.find_paths(*ask)
        if os.fork() == 0:
            print(pathwave.find_paths(*ask).costs)
            for call in lambda: engine.find_paths(*ask[1:]), lambda: pathwave.find_paths(*ask, "gpu"):
                try:
                    call()
                except RuntimeError as error:
                    print("fork" in str(error))
            del engine
            sys.exit()
        print(os.wait()[1], engine.find_paths(*ask[1:]).costs)
    """)
    assert printed == "[2.]\nTrue\nTrue\n0 [2.]\n"


def test_threads_share_an_engine(backend):
    weights, starts, goals = scene(0, n_requests=40)
    engine = Engine(weights, backend=backend)

    def ask(ix):
        return engine.overlay().find_paths(starts[ix], goals[ix]).costs[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(40))) == engine.find_paths(starts, goals).costs.tolist()


def test_progress_counts_up_to_the_total(capsys):
    weights, starts, goals = scene(1, n_requests=200)
    engine = Engine(weights, backend="cpu")
    for call, total in (engine.find_paths, 200), (engine.cost_matrix, 200**2):
        reports = []
        watched = call(starts, goals, progress=lambda *it, to=reports: to.append(it))
        assert reports == sorted(reports) and reports[-1] == (total, total)
        assert np.all(watched == call(starts, goals, progress=True))
        assert "100%" in capsys.readouterr().err


def test_an_exception_in_progress_ends_the_call():
    weights, starts, goals = scene(2, (600, 600), 200_000)
    engine = Engine(weights, backend="cpu")
    with pytest.raises(ZeroDivisionError):
        engine.find_paths(starts, goals, algorithm="dijkstra", progress=lambda *_: 1 / 0)
    assert len(engine.find_paths(starts[0], goals[0])) == 1
