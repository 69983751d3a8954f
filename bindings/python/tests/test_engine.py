"""A map that is kept: edits, profiles, overlays, fields, matrices, files and pictures."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import costs_between, costs_from, scene

import pathwave
from pathwave import Engine, Map, Profile, Status

KEYS = [
    np.s_[3, 4],
    np.s_[2:20, 7:9],
    np.s_[-1],
    np.s_[24:],
    np.s_[..., 30:33],
    np.s_[::3, -5::-2],
    np.s_[..., 11],
    np.s_[5:5, :],
    np.s_[[1, 2, 9], [0, 5, 5]],
    np.eye(30, 40, dtype=bool),
]


def test_edits_do_what_they_do_to_an_array(backend):
    weights, starts, goals = scene(0)
    engine, random = Engine(weights, backend=backend), np.random.default_rng(0)
    for key in KEYS:
        for value in [7, random.integers(0, 4, weights[key].shape)]:
            engine[key] = weights[key] = value
            assert_array_equal(engine[key], weights[key])
    assert_array_equal(engine.map.weights, weights)
    assert_allclose(engine.find_paths(starts, goals).costs, costs_between(weights, starts, goals))


def test_a_refused_edit_changes_nothing():
    engine = Engine([[1, 1]], backend="cpu")
    with pytest.raises(ValueError, match="wide=True"):
        engine[0] = [2, 0.5]
    with pytest.raises(IndexError):
        engine[1, 0] = 2
    assert engine.map == Map([[1, 1]])

    engine = Engine(Map([[1, 1]], wide=True), backend="cpu")
    engine[0, 1] = 2.5
    assert_allclose(engine.find_paths((0, 0), (0, 1)).costs, 2.5, rtol=0.001)


def test_a_closed_move_is_one_way():
    engine = Engine([[1], [1]], backend="cpu")
    ends = [(0, 0), (1, 0)], [(1, 0), (0, 0)]
    engine.close_moves((0, 0), "S")
    assert engine.connected(*ends).tolist() == [False, True]
    engine.open_moves((0, 0), "S")
    assert engine.connected(*ends).all()


def test_layers_and_overlays_follow_the_map_and_outlive_the_engine(backend):
    weights, starts, goals = scene(1)
    engine = Engine(weights, backend=backend)
    wary = engine.layer(Profile({9: 0, 0: 2})).overlay()
    wary.add(np.s_[5:25, 10:30], 20)
    wary.block(np.s_[:20, 20])
    wary.clear(np.s_[8:12, :])
    engine[15] = weights[15] = 1
    del engine
    gc.collect()

    base = np.select([weights == 9, weights == 0], [0, 2], weights)
    expected = base.copy()
    expected[5:25, 10:30] += 20 * (base[5:25, 10:30] > 0)
    expected[:20, 20] = 0
    expected[8:12] = base[8:12]
    assert_allclose(wary.find_paths(starts, goals).costs, costs_between(expected, starts, goals))
    wary.clear()
    assert_allclose(wary.find_paths(starts, goals).costs, costs_between(base, starts, goals))


def test_matrices_fields_and_goal_sets_have_the_cheapest_costs(backend):
    weights, starts, goals = scene(2, n_requests=6)
    engine = Engine(weights, backend=backend)
    surfaces = np.array([costs_from(weights, start) for start in starts])
    matrix = surfaces[:, goals[:4, 0], goals[:4, 1]]
    assert_allclose(engine.cost_matrix(starts, goals[:4]), matrix)
    assert_allclose(engine.field_from(starts).costs, surfaces.min(axis=0))

    mask = np.zeros(weights.shape, bool)
    mask[tuple(goals[:4].T)] = True
    paths, field = engine.find_paths_to_any(starts, mask), engine.field_to(mask)
    assert_allclose(paths.costs, matrix.min(axis=1))
    assert_array_equal(field.costs[tuple(starts.T)], paths.costs)
    assert all(map(np.array_equal, map(field.path, starts), paths))


def test_options_apply():
    engine = Engine([[1, 1, 0, 1], [1, 1, 0, 1], [1, 1, 0, 1]], backend="cpu")

    def answer(start, goal, **options):
        paths = engine.find_paths(start, goal, **options)
        return paths.status(0), paths.turning_points(0).tolist()

    assert answer((0, 0), (0, 3), partial=True) == (Status.PARTIAL, [[0, 0], [0, 1]])
    assert answer((0, 0), (0, 3), within=2) == (Status.FOUND, [[0, 0], [0, 1]])
    assert answer((0, 2), (0, 0), escape=True) == (Status.FOUND, [[0, 2], [0, 0]])
    assert answer((0, 2), (0, 0), snap=1) == (Status.FOUND, [[0, 1], [0, 0]])
    assert answer((0, 0), (2, 1), smooth=True) == (Status.FOUND, [[0, 0], [2, 1]])
    assert answer((0, 0), (2, 1), first_turns=0) == (Status.FOUND, [[0, 0]])
    assert answer((0, 0), (2, 1), cost_limit=2) == (Status.OVER_LIMIT, [])
    assert engine.snap([(1, 2), (9, 9)], 3).tolist() == [[1, 1], [9, 9]]


def test_a_budget_that_is_too_small_is_a_memory_error():
    with pytest.raises(MemoryError, match="host_memory="):
        Engine(scene(0, max_weight=1)[0], backend="cpu", host_memory=100).prepare("labels")


def test_a_scenario_has_its_published_lengths(in_checkout):
    world, profile, placement = pathwave.read_map("assets/warehouse.map")
    queries = pathwave.read_queries("assets/warehouse.map.scen", world)
    lengths = np.loadtxt("assets/warehouse.map.scen", skiprows=1, usecols=-1)
    paths = pathwave.find_paths(world, *queries, "cpu", profile=profile)
    assert_allclose(paths.lengths, lengths, rtol=1e-6)
    assert placement is None


def test_a_files_walls_are_walls_for_every_unit_and_edit(in_checkout):
    world, _, placement = pathwave.read_map("assets/hall.yaml")
    engine, ends = Engine(world, backend="cpu"), placement.to_cells([(-3, -8), (23, 8)])
    assert engine.layer(Profile(unit_size=2)).find_paths(*ends).found.all()
    engine[:, 150] = np.inf
    assert not engine.connected(*ends).any()
    codes, profile, _ = pathwave.read_map("assets/island.txt", terrains=True)
    assert profile.weights[ord("#")] == 0 and ord("#") in codes.weights


def test_a_ros_map_lies_in_the_world(in_checkout):
    world, _, placement = pathwave.read_map("assets/hall.yaml")
    corner = [[world.shape[0] - 1, 0]]
    assert_allclose(placement.to_world(corner), [[-4.95, -9.95]])
    assert placement.to_cells((-4.91, -9.99)).tolist() == corner


def test_a_bad_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere\.map"):
        pathwave.read_map(tmp_path / "nowhere.map")
    (tmp_path / "bad.csv").write_text("1,2\n3,x\n")
    with pytest.raises(ValueError, match=r"bad\.csv.*2"):
        pathwave.read_map(tmp_path / "bad.csv")


def test_a_picture_shows_its_paths_and_is_saved(tmp_path):
    engine = Engine([[1, 0, 1], [1, 1, 1]], backend="cpu")
    picture = engine.picture(engine.find_paths((0, 0), (0, 2)), engine.field_to((0, 0)))
    pixels = np.asarray(picture)
    assert pixels.shape[0] * 3 == pixels.shape[1] * 2
    assert not np.array_equal(pixels, engine.picture())
    picture.save(tmp_path / "yard.png")
    assert (tmp_path / "yard.png").read_bytes() == picture._repr_png_()
    with pytest.raises(OSError, match="nowhere"):
        picture.save(tmp_path / "nowhere/yard.png")
