"""`match`: whether two aligned recordings are more alike than warping makes unrelated ones.

Warping finds some likeness between any two recordings, and more the fewer channels they have. So the correlation along
the path is set against its chance limit: what decoys reach, which are the second recording reversed or with channels
upside down, plus a margin for luck. With z as the ratio of the two on Fisher's scale, match = z^2 / (1 + z^2).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from segkit.align.agreement import changes, gain_between, sample, steadiness
from segkit.core.arrays import Floats, Ints, principal_axes
from segkit.core.jit import compiled
from segkit.core.pooling import pooled_to

BY_CHANCE = 0.5
"""The match of a correlation at its chance limit."""

Warp = Callable[[Floats, Floats], Ints]
_MOST_ROWS = 400
_AXES = 16
_REACH = 3
_STRETCHES = 32
_SCATTER_MARGIN = 1.5  # the busiest stretches scatter more than the average one
_LUCK = 2.2  # standard errors, for a single comparison
_FINER_PATH = 2.0  # the most that a path at full resolution gains on decoys, which are aligned at `_MOST_ROWS`
_CERTAIN = np.arctanh(0.95)  # the highest limit, lower for many channels: decoys of a plain wave are that wave again
_SHRINKAGE = 0.1  # of the largest variance


@dataclass(frozen=True)
class Judge:
    """Rates paths between one recording and others like a second.

    Attributes:
        weights: Of the channels. They do not depend on any path, so no lucky channel is favoured.
        whitenings: Axes on which changes are compared, so that one loud movement does not decide: those of the weighed
            channels, and those of the channels in their own scales.
        limits: The chance limits of the levels and of each kind of change, on Fisher's scale.
    """

    weights: Floats
    whitenings: list[Floats]
    limits: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, warp: Warp, tries: float = 1, around: Floats | None = None) -> Judge:
        """For x and y, which `warp` aligns from end to end.

        y is the best of that many `tries`. If it was found in a longer recording, `around`, luck is measured there.
        """
        head_start, frames = np.clip((max(len(x), len(y)) / _MOST_ROWS) ** 0.3, 1, _FINER_PATH), len(x)
        x, y = (pooled_to(rows, _MOST_ROWS) for rows in (x, y))
        weights = steadiness([x, y])
        moves = np.concatenate([changes(rows, None, _REACH) for rows in (x, y)], dtype=float)
        own_scales = np.full(len(weights), 1 / (np.abs(moves).max() or 1))
        whitenings = [scale[:, None] * _whitening(moves * scale) for scale in (weights, own_scales)]
        judge = cls(weights, whitenings, np.ones(3))
        decoys = np.median([judge._fisher(x, decoy, warp(x, decoy)) for decoy in _decoys(y)], axis=0).clip(min=0)
        errors = judge._standard_errors(x, y)
        if around is not None and len(around) >= _STRETCHES // 4 * frames:
            errors = np.clip(judge._scatter(x, around, frames), errors / 4, errors)
        luck = errors * np.sqrt(_LUCK**2 + 2 * np.log(max(tries, 1)))
        return replace(judge, limits=np.minimum(head_start * decoys + luck, _CERTAIN / x.shape[1] ** 0.15))

    def match(self, x: Floats, y: Floats, path: Ints) -> float:
        """From 0 to 1, by the levels or by the changes, whichever agree better."""
        if len(path) > 2 * _MOST_ROWS:
            x, y = (pooled_to(rows[frames], _MOST_ROWS) for rows, frames in zip((x, y), path.T, strict=True))
            path = _diagonal(_MOST_ROWS)
        ratio = max(0.0, float((self._fisher(x, y, path) / self.limits).max()))
        return ratio**2 / (1 + ratio**2)

    def _standard_errors(self, x: Floats, y: Floats) -> Floats:
        """Of each view's correlation, by the independent values that it rests on."""
        views = zip(self._views(x), self._views(y), strict=True)
        values = [independent_channels([a, b]) * min(independent_frames(a), independent_frames(b)) for a, b in views]
        return 1 / np.sqrt(values)

    def _scatter(self, x: Floats, around: Floats, frames: int) -> Floats:
        """The same, as seen between x and evenly spaced stretches of that many frames, without any warping."""
        starts = np.linspace(0, len(around) - frames, _STRETCHES).astype(int)
        stretches = np.concatenate([pooled_to(around[start : start + frames], len(x)) for start in starts])
        views, path = zip(self._views(x), self._views(stretches), strict=True), _diagonal(len(x))
        found = [[_concordance(own, other, path) for other in np.split(others, _STRETCHES)] for own, others in views]
        return _SCATTER_MARGIN * np.sqrt(np.square(np.arctanh(found)).mean(axis=1))

    def _views(self, rows: Floats) -> list[Floats]:
        centred = rows - rows[0]
        weighed = centred * self.weights
        padded = np.concatenate([weighed[:1], weighed, weighed[-1:]])
        levels = (padded[:-2] + 2 * weighed + padded[2:]) / 4
        return [levels, *(changes(centred @ axes, None, _REACH) for axes in self.whitenings)]

    def _fisher(self, x: Floats, y: Floats, path: Ints) -> Floats:
        views = zip(self._views(x), self._views(y), strict=True)
        return np.arctanh([_concordance(a, b, path) for a, b in views])


def match_of(x: Floats, y: Floats, path: Ints, warp: Warp, tries: float = 1, strictness: float = 1) -> float:
    """The match of the stretches of x and y that a path covers, which were the best of that many `tries`.

    The chance limits are raised `strictness` times.
    """
    (top, left), (bottom, right) = path[0], path[-1] + 1
    x, y, path = x[top:bottom], y[left:right], path - path[0]
    if np.array_equal(x[path[:, 0]], y[path[:, 1]]):
        return 1.0
    cells = sample(path)
    y = y * gain_between(x[cells[:, 0]], y[cells[:, 1]])
    judge = Judge.of(x, y, warp, tries)
    return replace(judge, limits=strictness * judge.limits).match(x, y, path)


def chance_correlation(channels: float) -> float:
    """About what warping reaches between unrelated smooth recordings with that many independent channels."""
    return float(0.8 / np.sqrt(channels))


def independent_channels(many: list[Floats]) -> float:
    """The number of equal, independent channels that the recordings' own are worth: their participation ratio."""
    rows = np.concatenate([one - one.mean(axis=0) for one in many], dtype=float)
    products = rows.T @ rows if len(rows) > rows.shape[1] else rows @ rows.T
    squares = np.square(products).sum()
    return float(np.trace(products) ** 2 / squares) if squares else 1.0


def independent_frames(rows: Floats) -> float:
    """The number of independent frames that a recording is worth, by Bartlett's formula."""
    spectrum = np.square(np.abs(np.fft.rfft(rows - rows.mean(axis=0), 2 * len(rows), axis=0))).sum(axis=1)
    covariances = np.fft.irfft(spectrum)
    return float(len(rows) / np.square(covariances / covariances[0]).sum()) if covariances[0] > 0 else 1.0


def _decoys(rows: Floats) -> Iterator[Floats]:
    centre = rows.mean(axis=0)
    signs = np.random.default_rng(0).permutation(np.resize(np.array([-1, 1], rows.dtype), rows.shape[1]))
    yield rows[::-1]
    yield centre + (rows - centre) * signs
    yield centre - (rows[::-1] - centre) * (signs if len(signs) > 1 else 1)


def _whitening(rows: Floats) -> Floats:
    basis = principal_axes(rows, _AXES) if rows.shape[1] > _AXES else np.eye(rows.shape[1])
    variances, axes = np.linalg.eigh((rows @ basis).T @ (rows @ basis))
    return basis @ axes / np.sqrt(variances + _SHRINKAGE * (variances[-1] or 1))


@compiled
def _concordance(a: Floats, b: Floats, path: Ints) -> float:
    """Twice the covariance of the matched rows, over the sum of their variances. Offsets do not count."""
    a_mean, b_mean = np.zeros(a.shape[1]), np.zeros(b.shape[1])
    for step in range(len(path)):
        for d in range(a.shape[1]):
            a_mean[d] += a[path[step, 0], d]
            b_mean[d] += b[path[step, 1], d]
    products = squares = 0.0
    for step in range(len(path)):
        for d in range(a.shape[1]):
            ours, theirs = a[path[step, 0], d] - a_mean[d] / len(path), b[path[step, 1], d] - b_mean[d] / len(path)
            products, squares = products + ours * theirs, squares + ours * ours + theirs * theirs
    return min(max(2 * products / (squares or 1.0), -0.5), 1 - 1e-15)


def _diagonal(rows: int) -> Ints:
    return np.arange(rows).repeat(2).reshape(-1, 2)
