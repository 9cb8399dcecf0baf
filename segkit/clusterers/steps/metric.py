"""A metric learned from the recordings: what varies within a short lag is noise, and counts for little."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.core.arrays import Floats, Ints, principal_axes, row_blocks

_MOST_DIMS = 128
_MANY_DIMS = 24
_SAMPLE = 4096
_SHRINKAGE = 0.3
_SQUASH = 3.0


@dataclass(frozen=True)
class View:
    """A recording whose frames are transformed as they are asked for, so that no second copy of it is held."""

    features: Floats
    centre: Floats
    scale: Floats
    taming: float = 1.0
    """From 0 to 1. With few channels it is size, not direction, that tells actions apart, so less is taken away."""
    basis: Floats | None = None
    """Onto the leading principal axes, if there are many channels."""
    origin: Floats | None = None
    whitening: Floats | None = None

    def __len__(self) -> int:
        return len(self.features)

    def channels(self, which: slice | Ints) -> Floats:
        """Those frames' channels, standardised but not yet mixed."""
        rows: Floats = ((self.features[which] - self.centre) * self.scale).astype(np.float32, copy=False)
        return np.arcsinh(rows, out=rows)  # tames bursts and outliers

    def rows(self, which: slice | Ints) -> Floats:
        rows = self.channels(which)
        if self.basis is not None:
            rows = rows @ self.basis
        if self.origin is None or self.whitening is None:
            return rows
        rows -= self.origin
        rows = rows @ self.whitening
        # Halfway to unit length: a large movement counts for more than a small one, but not in proportion.
        rows *= (np.einsum("ij,ij->i", rows, rows)[:, None] + np.float32(1e-12)) ** np.float32(-self.taming / 4)
        return rows

    def sample(self, lag: int = 0, most: int = _SAMPLE) -> Ints:
        """Frames from all over the recording that have another `lag` later."""
        count = max(0, len(self) - lag)
        return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, False))

    def sums(self, edges: Ints) -> Floats:
        """The sum of the rows before each edge, counted from the first."""
        totals = np.zeros((len(edges), self.rows(slice(1)).shape[1]))
        for part in row_blocks(edges[-1] - edges[0], 4 * self.features.shape[1]):
            start, stop = edges[0] + part.start, edges[0] + part.stop
            first, last = np.searchsorted(edges, start, "right"), np.searchsorted(edges, stop)
            starts = np.append(0, edges[first:last] - start)
            totals[first : last + 1] += np.add.reduceat(self.rows(slice(start, stop)), starts)
        return totals.cumsum(axis=0)


def standardised(many: Sequence[Floats]) -> list[View]:
    """Views in which channels are alike in scale, whatever their units."""
    views = [View(features, features[0], features[0]) for features in many]
    most = max(64, _SAMPLE // len(many))
    centre = np.median(np.concatenate([view.features[view.sample(most=most // 4)] for view in views]), axis=0)
    blocks = [features[rows] for features in many for rows in row_blocks(len(features), 4 * len(centre))]
    reach = np.max([np.abs(block - centre).max(axis=0) for block in blocks], axis=0)
    varies = reach > np.maximum(4 * np.finfo(centre.dtype).eps * np.abs(centre), 1e4 * np.finfo(centre.dtype).tiny)
    reach = np.where(varies, reach, 1)  # squares are taken of values up to 1, so that none overflows
    scaled = ((block - centre) / reach for block in blocks)
    moments = np.sum([(rows.sum(axis=0), np.square(rows).sum(axis=0)) for rows in scaled], axis=0, dtype=np.float64)
    mean, square = np.asarray(moments) / sum(map(len, many))
    taming = min(1.0, max(1, varies.sum()) / _MANY_DIMS)
    scale = varies * _SQUASH * taming / reach / np.sqrt(np.maximum(square - mean**2, 1e-12))
    views = [View(features, centre, scale.astype(centre.dtype), taming) for features in many]
    if len(centre) <= _MOST_DIMS:
        return views
    rows = np.concatenate([view.rows(view.sample(most=most // 2)) for view in views])
    basis = principal_axes(rows - rows.mean(axis=0), _MOST_DIMS)
    return [replace(view, basis=basis) for view in views]


def whitened(views: Sequence[View], lags: Sequence[float], shrinkage: float = 1.0) -> list[View]:
    """The views about their own means, scaled so that differences over their lags are alike in all directions.

    A higher `shrinkage` than 1 evens the directions out less.
    """
    differences, origins = [], []
    for view, wanted in zip(views, lags, strict=True):
        lag = min(max(1, round(wanted)), len(view) - 1)
        frames = view.sample(lag, max(256, _SAMPLE // len(views)))
        rows = view.rows(frames)
        differences.append(view.rows(frames + lag) - rows)
        origins.append(rows.mean(axis=0))
    joined = np.concatenate(differences)
    spreads, axes = np.linalg.eigh((joined.T @ joined).astype(np.float64) / len(joined))
    shrinkage *= max(1, 2 * len(spreads) / len(joined)) ** 2  # few frames say little about many directions
    whitening = (axes / np.sqrt(np.maximum(spreads, 0) + shrinkage * _SHRINKAGE * spreads.mean() + 1e-12)).astype(
        np.float32
    )
    return [replace(view, origin=origin, whitening=whitening) for view, origin in zip(views, origins, strict=True)]
