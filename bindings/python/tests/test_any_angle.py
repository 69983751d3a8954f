import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import scene

from pathwave import Engine, MeshEngine, NavMesh, Picture, Status, read_mesh

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
HOUSE = """v 0 0 0\nv 4 0 0\nv 4 0 2\nv 0 0 2\nv 8 2 0\nv 8 2 2\nf 1 2 3 4\nf 2 5 6 3\n"""


def test_a_grid_and_the_mesh_of_its_cells_agree(backend):
    weights, starts, goals = scene(0, (9, 14), max_weight=1)
    cells = np.argwhere(weights)
    mesh = NavMesh(
        (cells[:, None] + SQUARE).reshape(-1, 2), np.arange(4 * len(cells)).reshape(-1, 4)
    )
    engine, ends = Engine(weights, backend=backend), (starts + 0.5, goals + 0.25)
    on_grid, on_mesh = engine.any_angle(), MeshEngine(mesh, backend=backend)
    paths = on_grid.find_paths(*ends)
    assert_allclose(on_mesh.find_paths(*ends).costs, paths.costs)
    assert_array_equal(on_grid.cost_matrix(*ends).diagonal(), paths.costs)
    assert_allclose(on_mesh.find_paths_to_any(*ends).costs, on_grid.cost_matrix(*ends).min(axis=1))
    assert_array_equal(paths.found, engine.connected(starts, goals))
    assert_array_equal([it[0] for it in paths[paths.found]], ends[0][paths.found])
    assert not np.array_equal(engine.picture(paths), engine.picture())


def test_weighted_ground_is_refused():
    with pytest.raises(ValueError, match="Smoothing"):
        Engine([[1, 2]], backend="cpu").any_angle()


def test_obstacles_come_and_go_and_pickle(tmp_path):
    (tmp_path / "house.obj").write_text(HOUSE)
    engine = MeshEngine(read_mesh(tmp_path / "house.obj"), backend="cpu")
    engine.edit({7: SQUARE * [1, 2] + [5, -0.5]})
    paths = engine.find_paths((1, 0.5), (7, 0.5))
    assert paths[0].tolist() == [[1, 0, 0.5], [5, 0.5, 1.5], [6, 1, 1.5], [7, 1.5, 0.5]]
    assert engine.mesh.polygons_crossed(paths[0]) == [0, 1]
    shares, hits = engine.mesh.ray_cast((1, 0.5), [(9, 0.5), (2, 1)])
    assert (shares.tolist(), hits[0].tolist()) == ([0.5, np.inf], [5, 0.5, 0.5])
    assert not np.array_equal(Picture(engine.mesh, paths), Picture(engine.mesh))

    (tmp_path / "house.obj").unlink()
    mesh, saved = pickle.loads(pickle.dumps((engine.mesh, paths)))
    assert MeshEngine(mesh, backend="cpu").find_paths((1, 0.5), (7, 0.5)) == saved
    engine.edit(remove=[7])
    assert engine.find_paths((1, 0.5), (7, 0.5)).costs.tolist() == [6]


def test_options_and_errors():
    engine = MeshEngine(NavMesh.from_outline(SQUARE * 10, [SQUARE * 2 + 4], 1), backend="cpu")
    assert engine.find_paths((0, 2), (2, 2)).status(0) == Status.START_BLOCKED
    assert engine.find_paths((0, 2), (2, 2), snap=1).costs.tolist() == [1]
    assert engine.find_paths((2, 2), (2, 8), cost_limit=5.9).status(0) == Status.OVER_LIMIT
    assert engine.find_paths((2, 2), (2, 20), partial=True)[0].tolist() == [[2, 2], [2, 9]]
    with pytest.raises(TypeError, match="within"):
        engine.find_paths((2, 2), (2, 8), within=1)
    with pytest.raises(ValueError, match="polygon 1 names vertex -1"):
        NavMesh(SQUARE, [[0, 1, 2], [0, 2, -1]])
