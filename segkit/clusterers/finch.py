"""FINCH (Sarfraz et al., 2019) and its temporally weighted form (Sarfraz et al., 2021)."""

import warnings
from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints, tiles, unit_rows
from segkit.core.pooling import pooled
from segkit.core.recording import Series


@dataclass(frozen=True)
class Finch:
    """First-neighbour clustering by cosine distance, through finch-clust."""

    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        with warnings.catch_warnings(action="ignore"):  # about an optional package for sizes that never reach it
            from finch import FINCH
        from sklearn import config_context

        short, bounds = pooled(series, "finch")
        neighbours, _ = first_neighbours(short.features, None)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            levels, counts, _ = FINCH(short.features, initial_rank=neighbours)
        level = max((i for i, count in enumerate(counts) if count >= k), default=0)
        labels = levels.reshape(len(short), -1)[:, level]
        return np.repeat(_merge_down(labels, k, short.features, None), np.diff(bounds))


@dataclass(frozen=True)
class TWFinch:
    """First-neighbour clustering by cosine distance times distance in time."""

    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        short, bounds = pooled(series, "twfinch")
        times = (short.frames + 1) / (short.frames[-1] + 1)
        labels = _components(first_neighbours(short.features, times)[0])
        while labels.max() + 1 > k:
            coarser = _components(first_neighbours(*_means(labels, short.features, times))[0])
            if coarser.max() + 1 < k:
                break
            labels = coarser[labels]
        return np.repeat(_merge_down(labels, k, short.features, times), np.diff(bounds))


def first_neighbours(points: Floats, times: Floats | None) -> tuple[Ints, Floats]:
    """Each point's nearest other point and its distance: 1 - cos, times the gap in `times` if given."""
    directions, count = unit_rows(points), len(points)
    moments = None if times is None else times.astype(np.float32)
    nearest, distances = np.zeros(count, np.int64), np.full(count, np.inf)
    for rows, columns in tiles(count, upper=True):
        block = directions[rows] @ directions[columns].T
        np.subtract(1, block, out=block)
        if moments is not None:
            np.maximum(block, 1e-7, out=block)  # so that time decides between identical frames
            gaps = moments[rows, None] - moments[columns]
            block *= np.abs(gaps, out=gaps)
        if rows == columns:
            np.fill_diagonal(block, np.inf)
        for own, others, seen in ((rows, columns, block), (columns, rows, block.T)):
            least = seen.min(axis=1)
            better = np.flatnonzero(least < distances[own])
            nearest[own][better], distances[own][better] = others.start + seen[better].argmin(axis=1), least[better]
    return nearest, distances


def _components(neighbours: Ints) -> Ints:
    from scipy.sparse import csgraph, csr_matrix

    count = len(neighbours)
    links = csr_matrix((np.ones(count), neighbours, np.arange(count + 1)), shape=(count, count))
    return csgraph.connected_components(links, directed=False)[1]


def _means(labels: Ints, points: Floats, times: Floats | None) -> tuple[Floats, Floats | None]:
    from scipy.sparse import csc_matrix

    averaging = csc_matrix((1 / np.bincount(labels)[labels], labels, np.arange(len(labels) + 1)))
    return averaging @ points, None if times is None else averaging @ times


def _merge_down(labels: Ints, k: int, points: Floats, times: Floats | None) -> Ints:
    """Join the closest pair of clusters until at most `k` remain."""
    points = points.astype(np.float64, copy=False)
    while labels.max() + 1 > k:
        nearest, distances = first_neighbours(*_means(labels, points, times))
        kept, joined = sorted((distances.argmin(), nearest[distances.argmin()]))
        labels = np.where(labels == joined, kept, labels - (labels > joined))
    return labels
