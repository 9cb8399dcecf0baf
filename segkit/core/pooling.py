"""Averaging runs of frames, for components whose cost is quadratic."""

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.notes import note
from segkit.core.recording import Series

POOL_ABOVE = 10_000


def even_bounds(frames: int, parts: int) -> Ints:
    """The `parts + 1` edges that cut `frames` frames into near-equal runs."""
    return np.arange(parts + 1) * frames // parts


def run_means(matrix: Floats, bounds: Ints) -> Floats:
    """The mean row of each run."""
    return np.add.reduceat(matrix, bounds[:-1], axis=0) / np.diff(bounds)[:, None].astype(matrix.dtype)


def pooled_to(features: Floats, rows: int) -> Floats:
    """The means of that many near-equal runs of frames; the frames themselves, if there are no more."""
    if len(features) <= rows:
        return features
    bounds = even_bounds(len(features), rows)
    sizes, shortest = np.diff(bounds), len(features) // rows
    # Runs differ by one frame at most, so they can be summed side by side, which is far faster than `run_means`.
    sums = np.einsum("ijk->ik", features.take(bounds[:-1, None] + np.arange(shortest), axis=0))
    sums[sizes > shortest] += features[bounds[1:][sizes > shortest] - 1]
    return np.divide(sums, sizes[:, None].astype(sums.dtype), out=sums)


def pooled(series: Series, who: str) -> tuple[Series, Ints]:
    """The series on at most `POOL_ABOVE` rows, and the edges of the runs that they average. Pooling is noted."""
    if len(series) <= POOL_ABOVE:
        return series, np.arange(len(series) + 1)
    note(f"{who} worked on {len(series):,} frames pooled to {POOL_ABOVE:,}")
    bounds = even_bounds(len(series), POOL_ABOVE)
    return Series(run_means(series.features, bounds), series.frames[(bounds[:-1] + bounds[1:]) // 2]), bounds


def one_from_each(frames: int, parts: int, rng: np.random.Generator) -> Ints:
    """A random frame from each of `parts` equal runs, in order. With fewer frames than parts, frames repeat."""
    return ((np.arange(parts) + rng.random(parts)) * frames / parts).astype(np.int64)
