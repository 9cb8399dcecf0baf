import subprocess
import sys

import numpy as np
import pytest
import torch
from helpers import real, segkit_json, steps
from scipy import spatial, stats

from segkit import Series
from segkit.core import pooling
from segkit.core.notes import collect_notes
from segkit.distances.divergences import KL, CrossEntropy, Hellinger, JensenShannon
from segkit.kernels.averaging import average, distributions
from segkit.kernels.semantic import Semantic
from segkit.kernels.temporal import Temporal
from segkit.methods.tsa import TSA
from segkit.methods.tsa.training import settled
from segkit.methods.tsa.triplets import select, triplet_loss

SERIES = Series.of(steps((60, 80, 70), noise=1.0)[0])


def embed(series=SERIES, seed=0, **options):
    return TSA(**options).fit([series], 3, seed).embed(series)


@pytest.mark.parametrize("seed", range(5))
def test_kernel_averages_equal_the_dense_formula(seed):
    rng = np.random.default_rng(seed)
    frames = np.cumsum(rng.integers(1, 5, rng.integers(2, 90)))
    series = Series(rng.standard_normal((len(frames), 5)), frames)
    dense = {
        Temporal(window=14): np.exp(-abs(frames[:, None] - frames) / (14 / (2 * np.log(2)))),
        Semantic(bandwidth=0.3): np.exp(-spatial.distance.cdist(series.features, series.features, "cosine") / 0.3),
    }
    some = rng.permutation(len(frames))[:20]
    for kernel, matrix in dense.items():
        expected = matrix / matrix.sum(1, keepdims=True) @ series.features
        np.testing.assert_allclose(average(kernel, series, series.features), expected, atol=1e-5)
        block = matrix[some][:, some]
        np.testing.assert_allclose(distributions(kernel, series, some), block / block.sum(1, keepdims=True), atol=1e-5)


def test_the_automatic_window_counts_source_frames_of_a_sampled_recording():
    sampled, ends = Series(SERIES.features[::10], SERIES.frames[::10]), np.array([0, 20])
    np.testing.assert_allclose(Temporal(actions=3).block(sampled, ends, ends), Temporal(70).block(sampled, ends, ends))


def test_long_input_is_pooled_and_says_so(monkeypatch):
    smooth = Series.of(steps((300, 300), noise=0.01)[0])
    exact = average(Semantic(), smooth, smooth.features)
    monkeypatch.setattr(pooling, "POOL_ABOVE", 100)
    with collect_notes() as notes:
        np.testing.assert_allclose(average(Semantic(), smooth, smooth.features), exact, atol=0.02)
    assert "pooled to 100" in notes[0]


def test_distances_equal_scipy():
    p, q = np.random.default_rng(0).dirichlet(np.ones(7), (2, 5))
    expected = {
        KL(): stats.entropy(p, q, axis=1),
        CrossEntropy(): stats.entropy(p, axis=1) + stats.entropy(p, q, axis=1),
        Hellinger(): np.linalg.norm(np.sqrt(p) - np.sqrt(q), axis=1) / np.sqrt(2),
        JensenShannon(): spatial.distance.jensenshannon(p, q, axis=1) ** 2,
    }
    for distance, values in expected.items():
        np.testing.assert_allclose(distance(torch.tensor(p), torch.tensor(q)), values, atol=1e-7)


def test_positives_are_among_the_closest_and_negatives_below_the_mean():
    rng = np.random.default_rng(0)
    block = rng.dirichlet(np.ones(100), 100)
    for i, (positive, negative) in enumerate(zip(*select(block, rng), strict=True)):
        assert i not in (positive, negative)
        assert block[i, positive] >= np.sort(np.delete(block[i], i))[-5]
        assert block[i, negative] < block[i].mean()


def test_the_loss_pulls_positives_in_and_pushes_negatives_out():
    rows = np.array([[0.9, 0.1], [0.8, 0.2], [0.1, 0.9]], np.float32)
    alike, unlike = np.array([1, 0, 1]), np.array([2, 2, 0])
    assert triplet_loss(rows, alike, unlike, KL(), 1)[0] < triplet_loss(rows, unlike, alike, KL(), 1)[0]


@pytest.mark.parametrize(
    ("distance", "formula"),
    [
        (KL(), lambda p, q: (p * (p / q).log()).sum(-1)),
        (CrossEntropy(), lambda p, q: -(p * q.log()).sum(-1)),
        (Hellinger(), lambda p, q: (p.sqrt() - q.sqrt()).norm(dim=-1) / 2**0.5),
        (JensenShannon(), lambda p, q: sum((x * (2 * x / (p + q)).log()).sum(-1) for x in (p, q)) / 2),
    ],
)
def test_gradients_and_training_equal_torchs(distance, formula):
    rng = np.random.default_rng(0)
    rows = rng.dirichlet(np.ones(12), 12).astype(np.float32)
    positives, negatives = select(rows, rng)
    leaf = torch.tensor(rows, requires_grad=True)
    expected = torch.relu(formula(leaf, leaf[positives]) - formula(leaf, leaf[negatives]) + 0.3).mean()
    loss, gradient = triplet_loss(rows, positives, negatives, distance, 0.3)
    assert loss == pytest.approx(expected.item(), abs=1e-5)
    assert np.allclose(gradient, torch.autograd.grad(expected, leaf)[0], atol=1e-4)
    series = Series.of(steps()[0])
    ours, torchs = (TSA(loss=one, epochs=2).fit([series], 3, 0) for one in (distance, formula))
    assert ours.losses == pytest.approx(torchs.losses, abs=1e-3)


def test_the_default_method_does_not_load_torch():
    fit = "import segkit; from segkit.methods.tsa import TSA; TSA().fit([segkit.Series.of(range(50))], 2, 0)"
    assert (
        subprocess.run([sys.executable, "-c", f"{fit}; import sys; sys.exit('torch' in sys.modules)"]).returncode == 0
    )


@pytest.mark.parametrize(
    "options",
    [
        {"loss": Hellinger()},
        {"loss": JensenShannon()},
        {"kernels": (Temporal(),)},
        {"kernels": (Semantic(),)},
        {"kernels": (Temporal(window=10), Semantic())},
        {"kernels": (Temporal(), Semantic(bandwidth=0.05))},
        {"network": "trained"},
        {"pca": 4},
        {"seed": 1},
    ],
    ids=str,
)
def test_each_option_changes_the_embedding(options):
    assert np.abs(embed(**options) - embed()).max() > 1e-3


def test_training_lowers_the_loss_and_repeats_exactly():
    losses = TSA(tolerance=0, epochs=10, lr=0.5).fit([SERIES], 3, 0).losses
    assert len(losses) == 10
    assert sum(losses) < 0.99 * sum(TSA(tolerance=0, epochs=10, lr=1e-9).fit([SERIES], 3, 0).losses)
    assert np.array_equal(embed(), embed())


def test_stops_on_the_third_calm_epoch_never_two_running():
    assert not settled([1.0] * 7, 0.1)
    assert settled([1.0] * 8, 0.1)


@pytest.mark.parametrize("features", [np.zeros((50, 4)), np.ones((50, 4)), np.ones((1, 4)), np.eye(3)], ids=np.shape)
def test_degenerate_features_give_a_finite_embedding(features):
    embedding = embed(Series.of(features))
    assert len(embedding) == len(features)
    assert np.isfinite(embedding).all()


@pytest.mark.parametrize(("name", "authors", "twfinch"), [("breakfast", 71.8, 71.9), ("gtea", 48.2, 52.9)])
def test_real_data_scores_like_the_authors_code(name, authors, twfinch):
    data = ("train", "--dataset", name, "--root", real(name))
    assert np.mean([scores["mof"] for scores in segkit_json(*data)["scores"].values()]) > authors - 1.5
    raw = segkit_json(*data, "--method", "raw", "--clusterers", "twfinch")
    assert raw["scores"]["twfinch"]["mof"] == pytest.approx(twfinch, abs=1)
