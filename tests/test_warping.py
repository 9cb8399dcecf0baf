import subprocess
import sys

import numba
import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from tslearn import barycenters, metrics

from segkit import align
from segkit.align.warping import hard
from segkit.align.warping.band import columns
from segkit.core import jit
from segkit.core.errors import InputError, UsageError


def pair(n, m, dims=3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, dims)), rng.standard_normal((m, dims))


def paths(i, j):
    if i < 0 or j < 0 or (i, j) == (0, 0):
        return [[(0, 0)]] * ((i, j) == (0, 0))
    return [[*path, (i, j)] for before in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) for path in paths(*before)]


def plain_recursion(cost, gamma, band):
    """Soft-DTW cell by cell, for torch to differentiate."""
    totals = {(-1, -1): torch.zeros((), dtype=cost.dtype)}
    for i, (low, high) in enumerate(zip(*columns(*cost.shape, band), strict=True)):
        for j in range(low, high):
            before = torch.stack([totals[c] for c in ((i - 1, j - 1), (i - 1, j), (i, j - 1)) if c in totals])
            totals[i, j] = cost[i, j] + (-gamma * torch.logsumexp(-before / gamma, 0) if gamma else before.min())
    return totals[i, j]


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (4, 1), (4, 6), (5, 5)])
@pytest.mark.parametrize("gamma", [0.01, 1, 50])
def test_soft_dtw_equals_enumeration(shape, gamma):
    x, y = pair(*shape)
    visited = np.array(
        [
            [[(i, j) in path for j in range(shape[1])] for i in range(shape[0])]
            for path in paths(shape[0] - 1, shape[1] - 1)
        ]
    )
    costs = (visited * cdist(x, y, "sqeuclidean")).sum((1, 2))
    assert align.soft_dtw(x, y, gamma).item() == pytest.approx(-gamma * logsumexp(-costs / gamma), abs=1e-10)
    np.testing.assert_allclose(
        align.soft_alignment(x, y, gamma), np.tensordot(softmax(-costs / gamma), visited, 1), atol=1e-10
    )
    assert align.dtw(x, y).cost == pytest.approx(costs.min()) == align.soft_dtw(x, y, 0).item()


@pytest.mark.parametrize("shape", [(31, 33), (32, 64), (65, 7), (100, 130)])
def test_all_agree_with_tslearn(shape):
    x, y = pair(*shape)
    expected, value = metrics.soft_dtw_alignment(x, y, gamma=0.5)
    assert align.soft_dtw(x, y, 0.5).item() == pytest.approx(value, abs=1e-8)
    np.testing.assert_allclose(align.soft_alignment(x, y, 0.5), expected, atol=1e-8)
    divergence = metrics.cdist_soft_dtw_normalized([x], [y], gamma=0.5).item()
    assert align.soft_dtw(x, y, 0.5, divergence=True).item() == pytest.approx(divergence, abs=1e-8)
    assert align.global_alignment_kernel(x, y, 30).item() == pytest.approx(np.exp(-metrics.soft_dtw(x, y, 30) / 30))
    for found, (path, root) in [
        (align.dtw(x, y), metrics.dtw_path(x, y)),
        (align.dtw(x[:9], y, subsequence=True), metrics.dtw_subsequence_path(x[:9], y)),
        (align.dtw(x[:7], y[:7], band=1), metrics.dtw_path(x[:7], y[:7], sakoe_chiba_radius=1)),
    ]:
        assert (found.cost, found.path.tolist()) == (pytest.approx(root**2, abs=1e-8), list(map(list, path)))


@pytest.mark.parametrize("seed", range(16))
def test_bands_and_padding_equal_the_plain_recursion(seed):
    rng = np.random.default_rng(seed)
    gamma, band = [0, 0.05, 2, 0.5][seed % 4], [None, 0, 1, 9][seed // 4]
    lengths = rng.integers(1, 45 if band is None else 110, (2, 2))
    x, y = (torch.tensor(rng.standard_normal((2, most + 2, 2)), requires_grad=True) for most in lengths.max(1))
    expected = torch.stack(
        [plain_recursion(torch.cdist(x[b, :n], y[b, :m]) ** 2, gamma, band) for b, (n, m) in enumerate(lengths.T)]
    )
    spoiled = x.masked_fill((torch.arange(x.shape[1]) >= torch.tensor(lengths[0])[:, None])[..., None], np.nan)
    layout = {"band": band, "x_lengths": lengths[0], "y_lengths": lengths[1]}
    slope = torch.tensor([1.0, -2.0], dtype=torch.float64)
    wanted = (expected, *torch.autograd.grad(expected, (x, y), slope))
    for found in (
        align.soft_dtw(spoiled, y, gamma, **layout),
        align.soft_dtw_of_cost(torch.cdist(x, y) ** 2, gamma, **layout),
    ):
        torch.testing.assert_close((found, *torch.autograd.grad(found, (x, y), slope)), wanted, atol=1e-8, rtol=0)


@pytest.mark.parametrize("gamma", [0, 0.5])
def test_each_pair_can_have_its_own_band(gamma):
    x, y = (torch.tensor(side).view(4, -1, 3).requires_grad_() for side in pair(4 * 70, 4 * 90))
    bands = [0, None, 3, 12]
    expected = torch.stack([align.soft_dtw(x[b], y[b], gamma, band=band) for b, band in enumerate(bands)])
    found = align.soft_dtw(x, y, gamma, band=bands)
    torch.testing.assert_close(*((one, *torch.autograd.grad(one.sum(), (x, y))) for one in (found, expected)))
    assert torch.equal(*(align.soft_dtw(x, y, gamma, band=band) for band in (torch.tensor([5] * 4), 5)))
    with pytest.raises(UsageError, match="each of the 4 pairs"):
        align.soft_dtw(x, y, gamma, band=[1, 2])


def test_numba_still_compiles_inner_loops_without_counting_references():
    def viewing(values):
        return len(values[1:])

    def allocating(values):
        return len(np.zeros(len(values)))

    assert jit.inner(viewing)(np.ones(3)) == 2
    with pytest.raises(numba.TypingError):  # an array cannot be made without counting
        jit.inner(allocating)(np.ones(3))


@pytest.mark.parametrize("options", [{}, {"band": 2}, {"divergence": True}], ids=str)
def test_gradcheck(options):
    x, y = (torch.tensor(side, requires_grad=True) for side in pair(6, 8))
    assert torch.autograd.gradcheck(lambda x, y: align.soft_dtw(x, y, 0.7, **options), (x, y))


@pytest.mark.parametrize("gamma", [1, 0.1, 0.03, 0.01, 1e-4])
@pytest.mark.parametrize("shift", [0, 1000])
def test_float32_gradients_stay_close_to_float64(gamma, shift):
    sides = torch.randn(2, 4, 256, 128, generator=torch.Generator().manual_seed(0)) + shift
    single, double = (
        torch.autograd.grad(align.soft_dtw(*both, gamma).sum(), both)[0]
        for both in (sides.clone().requires_grad_(), sides.double().requires_grad_())
    )
    assert (single - double).abs().max() < 1e-3 * double.abs().max()


def test_threads_give_the_same_values():
    x, y = torch.randn(2, 6, 700, 4, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    torch.testing.assert_close(align.soft_dtw(x, y), torch.stack(list(map(align.soft_dtw, x, y, strict=True))))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_tensors_give_the_same_results():
    x, y = (torch.tensor(side, requires_grad=True) for side in pair(40, 50))
    found, expected = align.soft_dtw(x.cuda(), y.cuda(), band=9), align.soft_dtw(x, y, band=9)
    assert found.is_cuda
    torch.testing.assert_close(torch.autograd.grad(found, (x, y)), torch.autograd.grad(expected, (x, y)))


@pytest.mark.parametrize("options", [{}, {"band": 20}, {"band": 0}, {"subsequence": True}], ids=str)
def test_dtw_in_stretches_equals_dtw_at_once(options, monkeypatch):
    for shape in ((150, 210), (210, 64)):
        x, y = pair(*shape)
        monkeypatch.undo()
        expected = align.dtw(x, y, **options)
        monkeypatch.setattr(hard, "_MOVES_BYTES", 1)
        assert np.array_equal(align.dtw(x, y, **options).path, expected.path)


def test_a_band_makes_long_pairs_possible_and_without_one_they_are_refused():
    x = np.random.default_rng(0).standard_normal((400_000, 1)).astype(np.float32)
    for call in (align.dtw, align.soft_dtw, align.soft_alignment):
        with pytest.raises(InputError, match="band"):
            call(x, x)
    assert align.dtw(x, x, band=3).cost == 0
    assert align.soft_dtw(x[:60_000], x[:60_000], band=3, divergence=True) == 0


def test_barycenter_reaches_tslearns_objective():
    rng = np.random.default_rng(0)
    many = [np.sin(np.linspace(0, 6, 40) + rng.normal(0, 0.5))[:, None] for _ in range(6)]
    weights = rng.uniform(0.5, 2, 6)
    ours, theirs = (
        weights @ [metrics.soft_dtw(centre, one) for one in many]
        for centre in (align.barycenter(many, 1, weights), barycenters.softdtw_barycenter(many, 1, weights))
    )
    assert ours <= theirs + 1e-3 * abs(theirs)


def test_barycenter_of_unequal_lengths_is_a_minimum_of_the_stated_objective():
    many = [np.sin(np.linspace(0, 5, n))[:, None] + n / 50 for n in (15, 25, 50)]
    centre = torch.tensor(align.barycenter(many, 0.5, [1, 2, 3], tolerance=1e-12, iterations=500), requires_grad=True)
    sum(w / len(one) * align.soft_dtw(centre, one, 0.5) for w, one in zip([1, 2, 3], many, strict=True)).backward()
    assert centre.shape == (36, 1) and centre.grad.abs().max() < 1e-4


@pytest.mark.parametrize(
    "call", [align.dtw, align.soft_dtw, align.soft_alignment, lambda *both: align.barycenter(both)]
)
def test_bad_input_is_named(call):
    x, y = pair(4, 5)
    for bad, message in [(x * np.nan, "NaN"), (x[:0], "non-empty"), (x[:, :2], "dimensions")]:
        with pytest.raises(InputError, match=message):
            call(y, bad)
    with pytest.raises(UsageError, match="gamma"):
        align.soft_dtw(x, y, -1)


def test_plain_dtw_does_not_load_torch():
    script = "import sys; from segkit import align; align.dtw([0, 1], [1]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
