import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from pathwave import Engine, HexLayout, Map, Paths, Profile, find_paths, read_map


@pytest.mark.parametrize("layout", HexLayout)
def test_costs_are_those_between_centres_one_apart(backend, layout):
    weights = np.random.default_rng(1).integers(0, 6, (14, 17))
    cells = np.argwhere(weights)
    centres = layout.centres(cells)
    arcs = np.isclose(cdist(centres, centres), 1) * weights[weights > 0]
    expected = dijkstra(scipy.sparse.csr_array(arcs), indices=0)
    paths = find_paths(Map(weights, hex=layout.value), cells[0], cells, backend)
    assert_allclose(paths.costs, expected)
    assert_array_equal(layout.cells_at(centres + 0.3), cells)
    assert_array_equal(layout.from_axial(layout.to_axial(cells)), cells)


def test_paths_stay_hexagonal_when_they_are_picked_joined_or_pickled():
    world = pickle.loads(pickle.dumps(Map(np.ones((5, 5)), hex="even-q")))
    paths = find_paths(world, (0, 0), [(4, 4), (0, 3)], "cpu")
    for same in (
        paths[:],
        Paths.concatenate([paths[:1], paths[1:]]),
        pickle.loads(pickle.dumps(paths)),
    ):
        assert (same, same.hex, same.lengths.tolist()) == (paths, HexLayout.EVEN_Q, [6, 3])
    assert_allclose(paths.sample(0, 1), world.hex.centres(paths[0]))
    with pytest.raises(ValueError, match="one kind"):
        Paths.concatenate([paths, find_paths([[1]], (0, 0), (0, 0), "cpu")])


def test_a_river_closes_a_move_to_a_neighbour():
    engine = Engine(Map(np.ones((3, 3)), hex="odd-r"), backend="cpu")
    engine.close_moves((1, 1), (2, 2))
    assert engine.find_paths([(1, 1), (2, 2)], [(2, 2), (1, 1)]).costs.tolist() == [2, 1]
    engine.open_moves((1, 1), HexLayout.ODD_R.neighbours((1, 1))[0])
    assert engine.find_paths((1, 1), (2, 2)).costs == 1
    with pytest.raises(ValueError, match=r"\(1, 1\) and \(2, 0\) share no side"):
        engine.close_moves((1, 1), (2, 0))
    with pytest.raises(ValueError, match="hexagons"):
        engine.layer(Profile(unit_size=2))


def test_a_file_is_read_as_hexagons(tmp_path):
    (tmp_path / "map.csv").write_text("1,1\n1,1\n")
    assert read_map(tmp_path / "map.csv", hex="odd-q").map == Map([[1, 1], [1, 1]], hex="odd-q")
    with pytest.raises(ValueError, match="one of 'odd-r'"):
        Map([[1]], hex="odd")
