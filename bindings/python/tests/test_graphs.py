import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra

from pathwave import Graph, GraphEngine, Status, read_graph


def roads(seed, n_nodes=200):
    random = np.random.default_rng(seed)
    ends = random.integers(0, n_nodes, (2, 3 * n_nodes))
    weights = random.uniform(0.1, 50, 3 * n_nodes)
    return scipy.sparse.coo_array((weights, tuple(ends)), shape=(n_nodes, n_nodes))


@pytest.mark.parametrize("directed", [True, False])
def test_costs_are_scipys(backend, directed):
    matrix, starts, goals = roads(0), np.arange(30), np.arange(100, 130)
    expected = dijkstra(matrix.tocsr(), directed, starts)[:, goals]
    engine = GraphEngine(Graph.from_sparse(matrix, directed=directed), backend=backend)
    assert_allclose(engine.cost_matrix(starts, goals), expected, rtol=1e-5)
    assert_allclose(engine.find_paths(starts, goals).costs, expected.diagonal(), rtol=1e-5)
    assert_allclose(engine.find_paths_to_any(starts, goals).costs, expected.min(axis=1), rtol=1e-5)


def test_every_sparse_format_gives_routes_along_its_entries():
    matrix, ends = roads(1).tocsr(), (np.arange(50), np.arange(50, 100))
    routes = GraphEngine(matrix, backend="cpu").find_paths(*ends)
    for kind in "csc", "coo", "lil", "dok":
        assert GraphEngine(matrix.asformat(kind), backend="cpu").find_paths(*ends) == routes
    found, dense = routes[routes.found], matrix.toarray()
    assert_allclose([dense[it[:-1], it[1:]].sum() for it in found], found.costs, rtol=1e-5)
    assert_array_equal([it[-1] for it in found], ends[1][routes.found])


def test_zero_is_a_free_arc_and_infinity_is_none():
    engine = GraphEngine(Graph([0, 1], [1, 2], [0, np.inf]), backend="cpu")
    routes = engine.find_paths(0, [1, 2, 3, -1])
    assert routes.costs[0] == 0
    assert routes.statuses[1:].tolist() == [Status.NO_PATH, *[Status.OUT_OF_BOUNDS] * 2]


def test_bad_graphs_are_refused():
    with pytest.raises(ValueError, match="arc 1 has a negative weight"):
        Graph([0, 1], [1, 0], [1, -1])
    with pytest.raises(IndexError, match="node 5"):
        Graph([0], [5], [1], n_nodes=2)
    with pytest.raises(ValueError, match="square"):
        GraphEngine(scipy.sparse.eye(2, 3))
    with pytest.raises(OverflowError):
        GraphEngine(Graph([0, 1], [1, 2], [3e9, 3e9]), backend="cpu").cost_matrix([0, 2])


def test_one_badly_rounded_arc_warns():
    with pytest.warns(UserWarning, match="100.00%"):
        Graph(range(200_000), range(1, 200_001), [0.01] + [1000.5] * 199_999)


def test_a_dimacs_file_is_read(tmp_path):
    (tmp_path / "roads.gr").write_text("p sp 3 2\na 1 2 4\na 2 3 5\n")
    graph, names = read_graph(tmp_path / "roads.gr")
    routes = GraphEngine(graph, backend="cpu").find_paths(0, 2)
    assert (names[routes[0]].tolist(), routes.costs[0]) == ([1, 2, 3], 9)


def test_an_edge_list_is_read_with_its_names(tmp_path):
    (tmp_path / "edges.csv").write_text("u,v,length,time\nmill,inn,0.25,9\ninn,ford,1.5,2\n")
    graph, names = read_graph(tmp_path / "edges.csv", directed=False)
    routes = GraphEngine(graph, backend="cpu").find_paths(*names.searchsorted(["ford", "mill"]))
    assert (names[routes[0]].tolist(), routes.costs[0]) == (["ford", "inn", "mill"], 1.75)
    graph, _ = read_graph(tmp_path / "edges.csv", weight_column="time")
    assert GraphEngine(graph, backend="cpu").find_paths(2, 0).costs == 11


def test_costs_follow_edits(backend):
    dense, nodes = roads(2).toarray(), np.arange(40)
    engine = GraphEngine(scipy.sparse.csr_array(dense), backend=backend)
    engine.prepare("labels")
    sources, targets = (it[:60:2] for it in dense.nonzero())

    def check(matrix):
        expected = dijkstra(scipy.sparse.csr_array(matrix), indices=nodes)[:, nodes]
        assert_allclose(engine.cost_matrix(nodes, algorithm="labels"), expected, rtol=1e-5)
        assert_allclose(GraphEngine(engine.graph, backend="cpu").cost_matrix(nodes), expected, 1e-5)

    dense[sources, targets] /= 3
    engine.set_arcs(sources, targets, dense[sources, targets])
    check(dense)
    closed = dense.copy()
    closed[sources, targets] = 0
    engine.close_arcs(sources, targets)
    check(closed)
    engine.open_arcs(sources, targets)
    assert engine.add_nodes(1).tolist() == [200]
    engine.set_arcs([3, 200], [200, 9], 0.5)
    engine.remove_nodes(50)
    engine.remove_arcs(sources[0], targets[0])
    dense = np.pad(dense, (0, 1))
    dense[3, 200] = dense[200, 9] = 0.5
    dense[50] = dense[:, 50] = dense[sources[0], targets[0]] = 0
    check(dense)
    with pytest.raises(ValueError, match="no arc"):
        engine.close_arcs([3, 200], [200, 3])
    with pytest.raises(IndexError, match="node -1"):
        engine.remove_nodes(-1)
    check(dense)
