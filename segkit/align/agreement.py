"""How much each channel counts in an alignment: as much as the two recordings are seen to agree in it.

Two recordings of one action are taken to show one signal, each with its own offset, gain and noise. If a channel has
variance v, and its matched frames have correlation r, then the likelihood that two frames show the same moment falls
with their squared difference times r / (v (1 - r^2)). That is the channel's squared weight. It does not depend on the
unit, and it is near 0 for noise, or for anything that only one recording does. Weights are fitted to a path and the
path to the weights, in turn.
"""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.jit import compiled

_LEAST, _MOST = 0.02, 0.95  # of the correlation in a weight: no channel is dropped, and none decides alone
_MOST_SAMPLES = 4000
_CHANGE_SECONDS = 1 / 15
_TINY = 1e-30


@dataclass(frozen=True)
class Metric:
    """Makes two recordings comparable: x becomes (x - x_centre) weights, and y becomes (y - y_centre) gain weights."""

    weights: Floats
    x_centre: Floats
    y_centre: Floats
    gain: float = 1.0

    def apply(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Both recordings in the space in which squared distance is the cost of a match."""
        sides = ((x, self.x_centre, self.weights), (y, self.y_centre, self.gain * self.weights))
        first, second = ((rows - centre.astype(rows.dtype)) * scale.astype(rows.dtype) for rows, centre, scale in sides)
        return first, second


def fit_metric(x: Floats, y: Floats, path: Ints, levels: int = 0) -> tuple[Metric, float]:
    """The likeliest metric for those matched frames, and the information that a frame then shares with its match.

    The gain is taken from the first `levels` channels, since changes grow with the pace too. With none, it is 1.
    """
    cells = sample(path)
    a, b = x[cells[:, 0]].astype(float), y[cells[:, 1]].astype(float)
    gain = gain_between(a[:, :levels], b[:, :levels])
    correlation, deviation = agreement(a, gain * b)
    for whole, matched, scale in ((x, a, 1.0), (y, b, gain)):  # a path over a part may see little of a channel's range
        reach, seen = np.ptp(sample(whole), axis=0), np.ptp(matched, axis=0)
        deviation = np.maximum(deviation, scale * (reach - seen) / 2)
    metric = Metric(weights_of(correlation, deviation), a.mean(axis=0), b.mean(axis=0), gain)
    return metric, float(-np.log1p(-np.square(correlation)).sum())


def first_guesses(x: Floats, y: Floats, levels: int) -> list[Metric]:
    """Metrics to start from, before there is a path.

    Channels either keep their own scales, as an encoder's should, or are weighed by `steadiness`. The recordings either
    keep their levels, or each is centred.
    """
    a, b = sample(x).astype(float), sample(y).astype(float)
    gain, x_mean, y_mean = gain_between(a[:, :levels], b[:, :levels]), a.mean(axis=0), b.mean(axis=0)
    own_scales = np.full(x.shape[1], 1 / (max(np.ptp(a, axis=0).max(), np.ptp(b, axis=0).max()) or 1))
    return [
        Metric(weights, x_mean, *shift)
        for weights in (steadiness([x, y * gain]), own_scales)
        for shift in ((y_mean, gain), (x_mean, 1.0))
    ]


def steadiness(many: list[Floats]) -> Floats:
    """Channels' weights where no path is at hand: each frame's next one stands in for its match.

    Smooth noise agrees with itself too, so a doubtful channel is discounted once more.
    """
    now, then = [], []
    for rows in many:
        frames = sample(np.arange(max(1, len(rows) - 1)), _MOST_SAMPLES // len(many) + 1)
        centre = rows[frames].mean(axis=0, dtype=float)
        now.append(rows[frames] - centre)
        then.append(rows[np.minimum(frames + 1, len(rows) - 1)] - centre)
    correlation, deviation = agreement(np.concatenate(now), np.concatenate(then))
    return weights_of(correlation, deviation) * np.sqrt(correlation)


def agreement(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Each channel's concordance between matched rows, and its deviation. Offsets do not count."""
    unit = np.maximum(np.ptp(a, axis=0), np.ptp(b, axis=0))  # squares are taken of values up to 1, so none overflows
    a, b = ((rows - rows.mean(axis=0)) / np.where(unit > 0, unit, np.inf) for rows in (a, b))
    squares = np.einsum("ij,ij->j", a, a) + np.einsum("ij,ij->j", b, b)
    correlation = 2 * np.einsum("ij,ij->j", a, b) / (squares + _TINY)
    return correlation.clip(_LEAST, 1 - 1e-4), np.sqrt(squares / len(a)) * unit


def weights_of(correlation: Floats, deviation: Floats) -> Floats:
    """The weights of the module's formula; 0 for a constant channel."""
    correlation = np.minimum(correlation, _MOST)
    return np.sqrt(correlation / (1 - np.square(correlation))) / np.where(deviation > 0, deviation, np.inf)


def gain_between(a: Floats, b: Floats) -> float:
    """The factor that brings b to the size of a, as from mg to g: the median over the channels that vary in both."""
    ours, theirs = np.ptp(a, axis=0), np.ptp(b, axis=0)
    both = (ours > 0) & (theirs > 0)
    return float(np.median(ours[both] / theirs[both])) if both.any() else 1.0


def changes(features: Floats, rate: float | None, least: int = 2) -> Floats:
    """For each frame, the mean of the next few frames less that of the last few. They time an event more sharply."""
    return _changes(np.ascontiguousarray(features), max(least, round(_CHANGE_SECONDS * (rate or 0))))


@compiled
def _changes(features: Floats, reach: int) -> Floats:
    """Beyond its ends, the recording goes on as its mirror image upside down, so a steady trend stays steady."""
    (count, dims), last = features.shape, reach + len(features) - 1
    padded = np.zeros((count + 2 * reach + 1, dims), features.dtype)
    for frame in range(count):
        for d in range(dims):
            padded[reach + frame, d] = features[frame, d] - features[0, d]
    found, difference = np.empty(features.shape, features.dtype), np.zeros(dims)
    for k in range(1, reach + 1):
        for d in range(dims):
            padded[reach - k, d] = -padded[reach + k, d]
            padded[last + k, d] = 2 * padded[last, d] - padded[last - k, d]
            difference[d] += np.float64(padded[reach + k, d]) - padded[reach - k, d]
    for frame in range(count):
        here = reach + frame
        for d in range(dims):
            found[frame, d] = difference[d] / reach
            difference[d] += np.float64(padded[here + reach + 1, d]) - padded[here + 1, d]
            difference[d] -= np.float64(padded[here, d]) - padded[frame, d]
    return found


def sample(rows: np.ndarray, most: int = _MOST_SAMPLES) -> np.ndarray:
    """At most that many rows, evenly spaced."""
    return rows[:: -(-len(rows) // most)]
