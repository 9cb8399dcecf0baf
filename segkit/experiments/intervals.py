"""How far a score might be off, by chance in the choice of recordings and of seeds."""

from collections.abc import Sequence

import numpy as np

from segkit.core.arrays import Floats
from segkit.metrics.values import Values

_RESAMPLES = 1000


def resampled_scores(rows: Sequence[Sequence[Values]]) -> Floats:
    """Rows x resamples: each row's mean over its seeds, in a bootstrap of both recordings and seeds.

    All rows get the same resamples of the recordings, so their differences are paired. Each draws its own seeds.

    Args:
        rows: For each row, the values of each of its seeds.
    """
    runs = [one for seeds in rows for one in seeds]
    weights = np.array([one.weights for one in runs])
    scored = weights.any(axis=0)
    sums, weights = (np.array([one.values for one in runs]) * weights)[:, scored], weights[:, scored]
    generator = np.random.default_rng(0)
    times_drawn = _counts(generator, int(scored.sum()))
    totals = (weights[:1] if (weights == weights[0]).all() else weights) @ times_drawn
    each_run = np.split(sums @ times_drawn / np.maximum(totals, 1e-30), np.cumsum(list(map(len, rows)))[:-1])
    return np.array([(seeds * _counts(generator, len(seeds))).mean(axis=0) for seeds in each_run])


def middle_95(draws: Floats) -> Floats:
    """The 2.5th and 97.5th percentile of each row."""
    return np.sort(draws, axis=1)[:, [int(0.025 * _RESAMPLES), int(0.975 * _RESAMPLES) - 1]]


def _counts(generator: np.random.Generator, items: int) -> Floats:
    """Items x resamples: how often each item is drawn, in as many draws as there are items."""
    cells = generator.integers(items, size=(_RESAMPLES, items)) * _RESAMPLES + np.arange(_RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=items * _RESAMPLES).reshape(items, -1).astype(np.float32)
