import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from support import scene

import pathwave.dask
from pathwave import Engine, Graph, GraphEngine, Profile

SETTINGS = {"backend": "cpu", "threads": 1}


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


def test_a_matrix_and_routes_equal_one_machines(client):
    weights, starts, goals = scene(0)
    for ends in (starts[:9], goals), (starts, goals[:9]):
        spread = pathwave.dask.cost_matrix(client, weights, *ends, settings=SETTINGS)
        assert_array_equal(spread, Engine(weights, **SETTINGS).cost_matrix(*ends))
    ring, ends = Graph(range(9), np.roll(range(9), 1), range(9)), (range(9), 4)
    spread = pathwave.dask.find_paths(client, ring, *ends, settings=SETTINGS)
    assert spread == GraphEngine(ring, **SETTINGS).find_paths(*ends)


def test_so_do_paths_on_a_mesh(client):
    mesh = pathwave.NavMesh.from_outline([(0, 0), (9, 0), (9, 9)], [[(5, 1), (7, 1), (7, 4)]])
    ends = np.random.default_rng(0).uniform(0, 9, (2, 99, 2))
    spread = pathwave.dask.find_paths(client, mesh, *ends, settings=SETTINGS)
    assert spread == pathwave.MeshEngine(mesh, **SETTINGS).find_paths(*ends)


def test_each_worker_keeps_its_engine(client):
    def mark():
        return [vars(it).setdefault("mark", np.random.default_rng().random()) for it in kept()]

    def kept():
        return pathwave.dask._kept.values()

    marks = []
    for _ in range(2):
        pathwave.dask.find_paths(client, *scene(1, n_requests=200), settings=SETTINGS)
        marks.append({mark for marks in client.run(mark).values() for mark in marks})
    assert marks[0] and marks[0] <= marks[1] and len(marks[1]) <= 2


def test_an_error_in_a_worker_is_raised_here(client):
    with pytest.raises(ValueError, match="jump point"):
        pathwave.dask.find_paths(client, *scene(2), settings=SETTINGS, algorithm="jps")


def test_a_worker_may_be_killed_midway(client):
    (weights, *ends), profile = scene(3, (150, 150), 1500), Profile(diagonal="always")
    victim, killed_at = next(iter(client.cluster.workers.values())).process.process, []

    def kill(done, total):
        if done >= total // 4 and not killed_at:
            killed_at.append(done)
            victim.kill()

    options = {"algorithm": "dijkstra", "settings": SETTINGS, "n_chunks": 30, "progress": kill}
    spread = pathwave.dask.find_paths(client, weights, *ends, profile=profile, **options)
    assert killed_at[0] < 1500 and not victim.is_alive()
    assert spread == Engine(weights, profile, **SETTINGS).find_paths(*ends)
