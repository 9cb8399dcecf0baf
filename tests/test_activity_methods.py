from itertools import combinations

import numpy as np
import pytest
from helpers import folder, segkit, segkit_json, steps, write

from segkit import Series
from segkit.clusterers.asot.solver import solve
from segkit.clusterers.cte import CTE
from segkit.clusterers.cte.training import in_order


def dense_asot(cost, alpha, r, balance, entropy):
    n, k = cost.shape
    apart = abs(np.arange(n)[:, None] - np.arange(n))
    near, plan, rate = ((apart >= 1) & (apart <= int(n * r))) / r, np.full((n, k), 1 / (n * k)), None
    for _ in range(25):
        gradient = alpha * near @ plan @ (1 - np.eye(k)) + (1 - alpha) * cost + entropy * np.log(plan + 1e-12)
        gradient += balance * (np.log(k * plan.sum(0) + 1e-12) + 1)
        rate = rate or 4 / gradient.max()
        plan = plan * np.exp(-rate * gradient)
        plan /= n * plan.sum(1, keepdims=True)
    return n * plan


@pytest.mark.parametrize("seed", range(4))
def test_asot_solver_equals_the_dense_iteration(seed):
    cost = np.random.default_rng(seed).uniform(0, 2, (60 + 17 * seed, 3 + seed))
    np.testing.assert_allclose(solve(cost, 0.3, 0.04, 0.15, 0.07), dense_asot(cost, 0.3, 0.04, 0.15, 0.07), atol=1e-8)


def test_cte_decoding_equals_brute_force():
    scores = np.random.default_rng(0).standard_normal((10, 4))
    options = [np.repeat(range(4), np.diff([0, *cuts, 10])) for cuts in combinations(range(1, 10), 3)]
    assert np.array_equal(in_order(scores), max(options, key=lambda labels: scores[range(10), labels].sum()))


def test_cte_can_call_frames_background():
    (labels,) = CTE(background=0.9, epochs=2).cluster_together([Series.of(steps()[0])], 3, 0)
    assert 0.6 < np.mean(labels == -1) < 0.95


def test_both_learn_shared_labels_and_a_broken_recording_fails_alone():
    data = folder(names="abcd", noise=0.3)
    write("set/features/d.npy", np.full((135, 8), np.nan))
    options = (
        "--method",
        "raw",
        "--clusterers",
        "cte,asot",
        "--protocol",
        "cte",
        "--set",
        "cte.epochs=60",
        "--set",
        "cte.lr=0.01",
    )
    found = segkit_json("train", *data, *options, code=1)
    assert found["finished"] == 3
    assert min(scores["mof"] for scores in found["scores"].values()) > 90


def test_a_per_recording_method_cannot_feed_them():
    assert "--method raw" in segkit("train", *folder(), "--clusterers", "asot", code=2).stderr
