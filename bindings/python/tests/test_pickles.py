import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from support import ROOT

import pathwave
from pathwave import Engine, Graph, GraphEngine, Map, Profile

# It holds `values()`, and must never be written again.
FORMAT_1 = Path(__file__).with_name("format-1.pickle")


def values():
    engine = Engine([[1, 0, 1], [1, 5, 1]], backend="cpu")
    engine.close_moves((0, 2), "S")
    graph = Graph([0, 1], [1, 2], [0.5, 2], positions=np.eye(3))
    return [
        engine.map,
        Map([[0.5, np.nan, 300]], mean_weights=True),
        Profile({0: 3}, radius=1.5, inflation=(4, 0.5), diagonal="one-free", step_costs=(2, 3)),
        engine.find_paths((0, 0), [(0, 2), (1, 0), (0, 1)], first_turns=1),
        engine.field_from((0, 0)),
        graph,
        GraphEngine(graph, backend="cpu").find_paths([0, 2], [2, 0]),
        pathwave.read_map(ROOT / "assets/hall.yaml").placement,
        pathwave.read_map(ROOT / "assets/warehouse.map"),
    ]


@pytest.mark.parametrize("saved", [lambda: pickle.dumps(values()), FORMAT_1.read_bytes])
def test_values_come_back_whole(saved):
    for loaded, value in zip(pickle.loads(saved()), values(), strict=True):
        assert type(loaded) is type(value)
        if isinstance(value, Graph | pathwave.Field):
            assert_equal(vars(loaded), vars(value))
        else:
            assert loaded == value


def test_a_later_format_is_refused():
    restore, (kind, version, state) = Profile().__reduce__()
    with pytest.raises(pickle.UnpicklingError, match="format 2"):
        restore(kind, version + 1, state)


def test_an_engine_says_what_to_pickle_instead():
    with pytest.raises(TypeError, match=r"\.map"):
        pickle.dumps(Engine([[1]], backend="cpu"))
