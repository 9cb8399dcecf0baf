"""The parts of matching, against their plain definitions."""

import numpy as np
import pytest

from segkit.align.agreement import agreement, changes, weights_of
from segkit.align.chance import independent_channels, independent_frames
from segkit.align.searching import _cheapest_ending
from segkit.align.warping.band import columns
from segkit.align.warping.corridor import Corridor, _best_local
from segkit.core.pooling import even_bounds, pooled_to


def test_weights_are_those_of_the_gaussian_likelihood():
    rng = np.random.default_rng(0)
    signal = rng.standard_normal((200_000, 2))
    a, b = ((signal + rng.standard_normal(signal.shape) * [0.5, 2]) * [1, 1000] + offset for offset in (0, 7))
    expected = [-np.linalg.inv(np.cov(a[:, c], b[:, c]))[0, 1] for c in range(2)]
    np.testing.assert_allclose(2 * weights_of(*agreement(a, b)) ** 2, expected, rtol=0.03)


@pytest.mark.parametrize("frames", [1, 2, 3, 7, 50])
@pytest.mark.parametrize("reach", [2, 9])
def test_changes_mirror_the_ends(frames, reach):
    rows = np.random.default_rng(frames).standard_normal((frames, 3)) + 100
    padded = np.pad(rows, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    expected = [padded[i + reach + 1 :][:reach].mean(axis=0) - padded[i:][:reach].mean(axis=0) for i in range(frames)]
    np.testing.assert_allclose(changes(rows, None, reach), expected, atol=1e-10)


@pytest.mark.parametrize("count", [1, 7, 20, 33, 59, 60])
def test_pooled_rows_are_the_means_of_their_runs(count):
    rows = np.random.default_rng(0).standard_normal((60, 3))
    expected = [run.mean(axis=0) for run in np.split(rows, even_bounds(60, count)[1:-1])]
    np.testing.assert_allclose(pooled_to(rows, count), expected)


def test_changes_and_counts_equal_their_definitions():
    rows = np.random.default_rng(0).standard_normal((4000, 5))
    np.testing.assert_allclose(changes(rows, 45)[9], rows[10:13].mean(axis=0) - rows[6:9].mean(axis=0))
    assert independent_channels([np.tile(rows, 3)]) == pytest.approx(5, rel=0.02)
    assert independent_frames(np.repeat(rows, 10, axis=0)) == pytest.approx(6000, rel=0.25)


@pytest.mark.parametrize("seed", range(5))
def test_the_search_kernels_equal_plain_recursions(seed):
    x, y = np.random.default_rng(seed).standard_normal((2, 40, 2)).astype(np.float32)
    costs, best = np.square(x[:, None] - y).sum(axis=2), np.zeros((41, 41))
    for i, j in np.ndindex(40, 40):
        sides = [one + 2 - costs[i, j] - 0.3 for one in (best[i, j + 1], best[i + 1, j]) if one > 0]
        best[i + 1, j + 1] = max([max(best[i, j], 0) + 2 * (2 - costs[i, j]), *sides])
    path = _best_local(x, y, *columns(40, 40, None), 2.0, 0.3)
    moved = np.diff(path, axis=0, prepend=path[:1] - 1).sum(axis=1)
    assert (moved * (2 - costs[tuple(path.T)]) - 0.3 * (moved == 1)).sum() == pytest.approx(best.max(), rel=1e-4)

    totals = costs[0]
    for row in costs[1:20]:
        totals = row + [totals[max(0, j - 4) : j + 1].min() for j in range(40)]
    np.testing.assert_allclose(_cheapest_ending(x[:20], y)[0] + np.square(x[:20]).sum(), totals, rtol=1e-3)


def test_a_corridor_holds_the_cells_near_its_path():
    path = np.array([[5, 3], [6, 9], [9, 10], [10, 14]])
    corridor = Corridor.around(path, 2, 20, 16)
    assert (corridor.top, corridor.lows.tolist()) == (3, [1, 1, 1, 1, 1, 7, 8, 8, 8, 12])
    assert corridor.highs.tolist() == [6, 12, 12, 12, 13, 16, 16, 16, 16, 16]
