import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from pathwave import Engine, Map, Paths, Profile, find_paths


def house():
    world = Map.from_floors([np.ones((1, 4)), np.ones((2, 3))])
    return world.with_links((0, 3), world.on_floor(1, (1, 0)), 2, kinds=5)


def test_costs_and_fields_are_those_of_scipy(backend):
    random = np.random.default_rng(2)
    weights = random.integers(0, 3, (12, 15))
    cells = np.argwhere(weights)
    arcs = np.isclose(cdist(cells, cells), 1) * weights[weights > 0].astype(float)
    starts, ends = random.permutation(len(cells))[:16].reshape(2, 8)
    arcs[starts, ends] = 1
    expected = dijkstra(scipy.sparse.csr_array(arcs))[:, ends[0]]

    engine = Engine(weights, Profile(diagonal="never"), backend=backend)
    assert_array_equal(engine.add_links(cells[starts], cells[ends], 1), range(8))
    paths, field = engine.find_paths(cells, cells[ends[0]]), engine.field_to(cells[ends[0]])
    assert_allclose(paths.costs, expected)
    assert_allclose(field.costs[weights > 0], expected)
    assert any(len(paths.links(ix)) for ix in range(len(cells)))
    for cell, path in zip(cells, paths, strict=True):
        assert_array_equal(pickle.loads(pickle.dumps(field)).path(cell), path)


def test_paths_keep_their_links_when_they_are_picked_joined_or_pickled():
    world = pickle.loads(pickle.dumps(house()))
    paths = find_paths(world, (0, 0), [world.on_floor(1, (1, 2))[0], (0, 1)], "cpu")
    for same in (
        paths[:],
        Paths.concatenate([paths[:1], paths[1:]]),
        pickle.loads(pickle.dumps(paths)),
    ):
        assert same == paths
        assert same.links(0).tolist() == [[3, 0]] and same.lengths.tolist() == [5, 1]
    floors, cells = world.floor_of(paths[0])
    assert floors.tolist() == [0, 0, 0, 0, 1, 1, 1] and cells[-1].tolist() == [1, 2]


def test_links_are_edited_and_profiles_choose_among_them():
    world = house()
    engine, attic = Engine(world, backend="cpu"), world.on_floor(1, (1, 0))
    climber = pickle.loads(pickle.dumps(Profile(link_kinds=[1])))
    assert not engine.layer(climber).connected((0, 0), attic)
    engine.set_link_costs(0, 7)
    (ladder,) = engine.add_links((0, 0), attic, 20, kinds=1)
    costs = [it.find_paths((0, 0), attic).costs for it in (engine, engine.layer(climber))]
    assert costs == [10, 20]
    engine.remove_links(0)
    assert engine.map.links.ids == [ladder]

    for call, cause in [
        (lambda: engine.remove_links(0), "no link 0"),
        (lambda: engine.add_links((0, 0), (0, 1), -1), "not negative"),
        (lambda: engine.add_links((0, 0), (0, 1), [1, 2]), "one number or 1"),
        (lambda: engine.add_links((0, 0), (0, 1), 1, kinds=256), "0 to 255"),
        (lambda: engine.find_paths((0, 0), attic, algorithm="jps"), "links"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    engine.add_links([(0, 0)] * 513, attic, 1)
    with pytest.raises(ValueError, match="at most 512 links"):
        engine.find_paths((0, 0), attic, algorithm="labels")
