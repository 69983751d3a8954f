"""What goes in, and what comes out."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import Dice, costs_between, hash_of, scene

import pathwave
from pathwave import Map, Status, find_paths


def test_a_golden_hash_of_the_rust_tests_holds(backend):
    dice = Dice(7)
    cells = [0 if dice.roll(100) < 20 else 1 + dice.roll(1) for _ in range(150 * 200)]
    weights, dice, ends = np.reshape(cells, (150, 200)), Dice(1), []
    while len(ends) < 80:
        column, row = dice.roll(200), dice.roll(150)
        if weights[row, column]:
            ends.append((row, column))
    assert hash_of(find_paths(weights, ends[::2], ends[1::2], backend)) == "2e3b7567fb598f72"


@pytest.mark.parametrize("seed", range(3))
def test_paths_are_cheapest_and_cost_what_they_say(backend, seed):
    weights, starts, goals = scene(seed)
    paths = find_paths(weights, starts, goals, backend)
    assert_allclose(paths.costs, costs_between(weights, starts, goals))
    assert 0 < paths.found.sum() < len(paths)
    for ix, cells in enumerate(paths):
        if not paths.found[ix]:
            assert cells.shape == (0, 2)
            continue
        assert_array_equal(cells[[0, -1]], [starts[ix], goals[ix]])
        steps = abs(np.diff(cells, axis=0))
        assert (steps.max(axis=1) == 1).all()
        lengths = np.where(steps.all(axis=1), 239 / 169, 1)
        assert_allclose(paths.costs[ix], lengths @ weights[tuple(cells[1:].T)])


def test_fractions_are_rounded_within_the_promise(backend):
    weights, starts, goals = scene(3)
    weights = weights * np.random.default_rng(0).uniform(0.01, 30, weights.shape)
    costs = find_paths(weights, starts, goals, backend).costs
    assert_allclose(costs, costs_between(weights, starts, goals), rtol=0.001)


def unaligned(array):
    result = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    result[...] = array
    return result


LAYOUTS = [
    np.asfortranarray,
    lambda it: it[::-1, ::-1].copy()[::-1, ::-1],
    lambda it: it.repeat(3, axis=1)[:, ::3],
    lambda it: it.astype(it.dtype.newbyteorder()),
    lambda it: np.frombuffer(it.tobytes(), it.dtype).reshape(it.shape),
    lambda it: it.tolist(),
    unaligned,
]


@pytest.mark.parametrize("dtype", np.typecodes["AllInteger"] + np.typecodes["Float"])
def test_no_dtype_order_or_stride_changes_an_answer(dtype):
    arrays = scene(4)
    expected = find_paths(*arrays, "cpu")
    for layout in LAYOUTS:
        assert find_paths(*(layout(it.astype(dtype)) for it in arrays), "cpu") == expected


@pytest.mark.parametrize("weight", [1, 1.5])
def test_every_kind_of_wall_is_one(weight):
    rows = [np.array([[weight, wall, weight]]) for wall in (0, -0.0, np.inf, np.nan)]
    rows += [np.array([[True, False, True]]), np.ma.array([[weight] * 3], mask=[[0, 1, 0]])]
    for weights in [*rows, Map([[weight, -9999, weight]], nodata=-9999)]:
        assert find_paths(weights, (0, 0), (0, 2), "cpu").status(0) == Status.NO_PATH


def test_positions_off_the_map_do_not_wrap():
    goals = [(0, -1), (0, 2**32), (2**32, 1), (0, 2**63 - 1), (1, 0), (0, 1)]
    paths = find_paths([[1, 1]], (0, 0), goals, "cpu")
    assert paths.statuses.tolist() == [Status.OUT_OF_BOUNDS] * 5 + [Status.FOUND]


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"weights": [1, 1]}, ValueError, "two dimensions"),
        ({"weights": np.ones((0, 3))}, ValueError, "0"),
        ({"weights": np.broadcast_to(1, (10**6, 10**6))}, ValueError, "1000000"),
        ({"weights": [[1, 1, 1], [1, 1, -2]]}, ValueError, r"\(1, 2\)"),
        ({"weights": [[1j]]}, TypeError, "complex"),
        ({"weights": [["1"]]}, TypeError, "real numbers"),
        ({"starts": [(0, 0.5)]}, ValueError, "whole numbers"),
        ({"starts": np.zeros((2, 3))}, ValueError, r"\(n, 2\)"),
        ({"starts": np.zeros((2, 2)), "goals": np.zeros((3, 2))}, ValueError, "2 starts, but 3"),
        ({"backend": "cuda"}, ValueError, "'auto', 'gpu', 'cpu'"),
        ({"algorithm": "bfs"}, ValueError, "algorithm.*'astar'"),
        ({"algorithm": "jps"}, ValueError, "jump point"),
        ({"within": -1}, ValueError, "within"),
        ({"cost_limit": np.nan}, ValueError, "cost_limit"),
        ({"first_turns": -1}, ValueError, "first_turns"),
        ({"smoth": True}, TypeError, "smoth"),
        ({"profile": {}}, TypeError, "Profile"),
    ],
)
def test_bad_input_raises_pythons_own_kinds(changes, kind, words):
    good = {"weights": [[1, 2]], "starts": (0, 0), "goals": (0, 1), "backend": "cpu"}
    with pytest.raises(kind, match=words):
        find_paths(**good | changes)


def test_a_coarse_scale_warns():
    with pytest.warns(UserWarning, match="nodata"):
        Map([[0.001, 1e9]])


def test_answers_are_indexed_like_arrays():
    weights, starts, goals = scene(5)
    paths = find_paths(weights, starts, goals, "cpu")
    for key in [slice(None, None, -2), paths.found, [3, 3, 1], slice(0)]:
        assert paths[key] == find_paths(weights, starts[key], goals[key], "cpu")
    assert pathwave.Paths.concatenate([paths[:7], paths[7:]]) == paths != paths[::-1]
    assert_array_equal(paths[-1], paths[np.int8(24)])
    offsets, points = paths.flatten()
    assert all(map(np.array_equal, np.split(points, offsets[1:-1]), paths))
    with pytest.raises(IndexError, match="25"):
        paths[25]
    with pytest.raises(ValueError, match="read-only"):
        paths.costs[0] = 0


def test_a_path_is_sampled_in_rows_and_columns():
    paths = find_paths(np.ones((2, 9)), (1, 0), (1, 4), "cpu")
    assert paths.sample(0, 1.5).tolist() == [[1, 0], [1, 1.5], [1, 3], [1, 4]]
    assert paths.lengths.tolist() == [4]


def test_no_object_is_made_for_a_path():
    ends = np.zeros((2, 200_000, 2), np.int64)
    tracemalloc.start()
    paths = find_paths([[1]], *ends, "cpu")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(paths) == 200_000 > peak
