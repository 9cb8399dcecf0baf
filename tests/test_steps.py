from itertools import combinations, pairwise, product

import numpy as np
import pytest
from helpers import folder, real, segkit_json, steps
from sklearn.metrics import adjusted_rand_score

import segkit
from segkit.clusterers.steps.merging import merge
from segkit.clusterers.steps.metric import standardised
from segkit.clusterers.steps.partition import Blocks, Partitions
from segkit.core.errors import InputError, UsageError
from segkit.core.viterbi import viterbi


def squared_error(rows, labels):
    return sum(np.square(rows[labels == label] - rows[labels == label].mean(0)).sum() for label in set(labels))


@pytest.mark.parametrize("seed", range(5))
def test_partitions_equal_brute_force(seed):
    (view,) = standardised([np.random.default_rng(seed).standard_normal((13, 3))])
    rows, blocks = view.rows(slice(None)), Blocks.of(view, 13)
    partitions = Partitions(blocks.gains, blocks.lengths >= 2, 1, 5)
    for count in range(2, 6):
        options = [(0, *cuts, 13) for cuts in combinations(range(1, 13), count - 1)]
        errors = {o: squared_error(rows, np.repeat(range(count), np.diff(o))) for o in options if min(np.diff(o)) >= 2}
        assert tuple(partitions.cuts(count)) == min(errors, key=errors.get)


def test_merging_costs_the_squared_error_that_it_adds():
    rows, bounds = np.random.default_rng(0).standard_normal((40, 3)), [0, 5, 7, 18, 20, 33, 40]
    labels, cost = merge(np.array([rows[a:b].sum(0) for a, b in pairwise(bounds)]), np.diff(bounds), 2)
    before, after = (squared_error(rows, np.repeat(each, np.diff(bounds))) for each in (range(6), labels))
    assert (len(set(labels)), cost) == (2, pytest.approx(after - before))


def test_viterbi_equals_brute_force():
    scores, moves = np.split(np.random.default_rng(0).standard_normal((9, 3)), [6])
    best = max(product(range(3), repeat=6), key=lambda p: scores[range(6), p].sum() + moves[p[:-1], p[1:]].sum())
    assert tuple(viterbi(scores, moves)) == best


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("given", [True, False])
def test_returning_actions_are_found_with_and_without_k(seed, given):
    rng = np.random.default_rng(seed)
    order = [[0, 1, 0], [0, 1, 2, 3], [0, 1, 2, 1, 3, 0, 4], [0, 1] * 6][seed % 4]
    features, labels = steps(rng.integers(25, 300, len(order)), order, dims=rng.integers(6, 40), noise=0.5, seed=seed)
    found = segkit.segment(features, len(set(order)) if given else None)
    assert found.ids.tolist() == order
    assert adjusted_rand_score(found.labels, labels) > 0.98


def test_boundaries_are_exact_in_a_long_recording_with_many_segments():
    features, labels = steps(np.random.default_rng(0).integers(200, 900, 110), dims=16, noise=0.3)
    assert np.array_equal(segkit.segment(features).labels, labels)


@pytest.mark.parametrize("drift", [0, 1])
def test_hard_cuts_in_a_few_of_many_channels_are_exact(drift):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        labels = np.repeat(range(3), rng.integers(15, 40, 3))
        features = rng.standard_normal((len(labels), 300))
        features[:, :9] += 30 * np.tile(np.eye(3), 3)[labels]
        features[:, -1] += drift * np.arange(len(labels))
        assert np.array_equal(segkit.segment(features, 3).labels, labels), seed


@pytest.mark.parametrize(
    "features",
    [np.ones((1, 5)), np.ones((2, 1)), np.full((300, 4), 0.1), np.zeros((300, 4), np.float32)]
    + [np.random.default_rng(0).standard_normal(shape) for shape in [(500,), (30, 3), (800, 64), (200, 3000)]],
    ids=np.shape,
)
def test_no_change_gives_one_segment(features):
    with np.errstate(all="raise", under="ignore"):
        assert segkit.segment(features).bounds.tolist() == [0, len(features)]


@pytest.mark.parametrize("dims", [1, 3000])
def test_one_channel_and_thousands(dims):
    labels = np.repeat([0, 1, 2], [70, 120, 60])
    features = labels[:, None] + np.random.default_rng(0).normal(0, 0.1 if dims == 1 else 1, (250, dims))
    assert np.array_equal(segkit.segment(features).labels, labels)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_units_of_channels_do_not_matter(dtype):
    features = steps(noise=1.0)[0]
    rescaled = ((features + 3) * np.logspace(-25, 25, 8)).astype(dtype)
    assert np.array_equal(segkit.segment(rescaled).labels, segkit.segment(features).labels)


def test_detail_minimum_duration_and_confidence():
    features = steps((100, 8, 100, 100))[0]
    assert [segkit.segment(features, detail=detail).k for detail in (0.5, 1, 2)] == [2, 4, 8]
    assert np.diff(segkit.segment(features, min_seconds=2, fps=10).bounds).min() >= 20
    assert segkit.segment(features, min_frames=500).bounds.tolist() == [0, 308]
    found = segkit.segment(features, 6)
    true = np.isin(found.bounds[1:-1], [100, 108, 208])
    assert found.confidence[true].min() > 0.7 > 0.5 > found.confidence[~true].max()


def test_more_actions_than_frames_is_noted():
    with pytest.warns(UserWarning, match="only 3 of the 5"):
        assert segkit.segment(np.eye(3), 5).labels.tolist() == [0, 1, 2]


@pytest.mark.parametrize("k", [4, None])
@pytest.mark.parametrize(
    "orders",
    [[[0, 1, 2, 3]] * 3, [[0, 1, 2, 3], [0, 2, 3], [2, 1, 0, 3], [0, 1, 2, 1, 3]], [[0, 1], [1, 2], [2, 3], [3, 0]]],
    ids=["same", "missing, reordered, repeated", "pairs"],
)
def test_a_label_means_the_same_in_all_recordings(orders, k):
    rng = np.random.default_rng(0)
    made = [steps([*rng.integers(40, 120, len(o)), 0], [*o, 3], dims=12, seed=i) for i, o in enumerate(orders)]
    found = segkit.segment_together([features for features, _ in made], k)
    assert adjusted_rand_score(np.concatenate([f.labels for f in found]), np.concatenate([y for _, y in made])) > 0.98


@pytest.mark.parametrize("k", [3, None])
def test_together_copes_with_degenerate_recordings(k):
    for many in ([np.ones((1, 2)), np.ones((1, 2))], [np.zeros((50, 8)), steps()[0], np.ones((1, 8))]):
        assert [found.frames for found in segkit.segment_together(many, k)] == list(map(len, many))


def test_bad_input_is_named():
    for call, error, message in [
        (lambda: segkit.segment([[1.0], [np.nan]]), InputError, "row 1"),
        (lambda: segkit.segment(np.empty((0, 3))), InputError, "non-empty"),
        (lambda: segkit.segment(np.eye(3), 0), UsageError, "k must"),
        (lambda: segkit.segment(np.eye(3), min_seconds=1), InputError, "--fps"),
        (lambda: segkit.segment_together([np.eye(3), np.eye(4)]), InputError, "same features"),
        (lambda: segkit.segment_together([]), InputError, "no recordings"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_train_estimates_k_without_labels_and_stores_segments():
    found = segkit_json("train", *folder(labelled=False, noise=0.3), "--method", "raw", "--clusterers", "steps,kmeans")
    assert (found["status"], found["params"]["k"], found["scores"]) == ("complete", "auto", {})
    first = segkit_json("runs", "show", 1)["recordings"][0]["clusterers"]
    assert [(first[name]["k_asked"], first[name]["k_found"]) for name in ("steps", "kmeans")] == [(None, 3), (3, 3)]


@pytest.mark.parametrize(("clusterer", "protocol", "least"), [("steps", "tsa", 84), ("shared-steps", "asot", 84)])
def test_real_data(clusterer, protocol, least):
    options = ("--root", real("weizmann"), "--method", "raw", "--clusterers", clusterer, "--protocol", protocol)
    assert segkit_json("train", "--dataset", "folder", *options)["scores"][clusterer]["mof"] > least
