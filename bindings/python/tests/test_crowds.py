import numpy as np
import pytest
from support import ROOT

import pathwave
from pathwave import AgentStatus


def test_a_crowd_saved_by_rust_is_the_one_made_here(backend):
    weights = np.ones((61, 120), np.uint8)
    weights[:29, 50] = weights[32:, 50] = 0
    engine = pathwave.Engine(weights, backend=backend)
    crowd = engine.crowd()
    ids = crowd.add([(26.5 + ix // 3, 42.5 + ix % 3) for ix in range(24)], goals=(30, 64))
    crowd.send_to_any(ids[0], (9, 60), within=1)
    crowd.send_along(ids[1], [(9, 9), (20, 9)])
    crowd.send(ids[2], None)
    crowd.step(50)
    crowd.remove(ids[3])
    crowd.send(ids[4], (3, 3))
    stored = (ROOT / "tests/files/version-1.crowd").read_bytes()
    assert crowd.save() == stored

    restored = engine.crowd(stored)
    for each in (crowd, restored):
        each.step(600)
    assert all(np.array_equal(*pair) for pair in zip(crowd.read(), restored.read(), strict=True))
    agents = restored.read()
    assert (len(restored), restored.n_steps) == (23, 650)
    assert agents.ids.tolist() == [0, 1, 2, *range(4, 24)]
    assert agents.statuses[:4].tolist() == [AgentStatus.ARRIVED] * 2 + [AgentStatus.IDLE, 2]
    assert agents.positions[[1, 3]].tolist() == [[20.5, 9.5], [3.5, 3.5]]


def test_a_formation_and_an_edit():
    engine = pathwave.Engine(np.ones((9, 20)), backend="cpu")
    crowd = engine.crowd()
    ids = crowd.add([(1.5, 1.5), (7.5, 1.5)], radius=[0.3, 0.4], mass=[5, 500])
    places = crowd.send_formation(ids, (4, 15), [(2, 0), (-2, 0)])
    assert places.tolist() == [[2, 15], [6, 15]]
    engine[:, 10] = 0
    crowd.step()
    assert (crowd.read().statuses == AgentStatus.NO_PATH).all()
    engine[3:6, 10] = 1
    crowd.step(200)
    assert np.array_equal(crowd.read().positions, places + 0.5)


def test_bad_agents_are_named_by_row_and_column():
    crowd = pathwave.Engine([[1, 0, 1]], backend="cpu").crowd()
    with pytest.raises(ValueError, match=r"agent 1: the position \(0.5, 1.25\) is in a wall"):
        crowd.add([(0.5, 0.5), (0.5, 1.25)])
    with pytest.raises(ValueError, match=r"agent 0: the cell \(1, 2\) of its destination"):
        crowd.add((0.5, 0.5), (1, 2))
    with pytest.raises(ValueError, match="mass"):
        crowd.add((0.5, 0.5), mass=2**16)
    with pytest.raises(ValueError, match="no agent 0"):
        crowd.remove(0)
    assert len(crowd) == 0
