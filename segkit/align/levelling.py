"""Making two recordings' features comparable when there is no model to do it."""

import numpy as np

from segkit.align.warping.hard import dtw
from segkit.align.weighting import channel_weights
from segkit.core.arrays import Floats
from segkit.core.notes import note
from segkit.core.recording import Series

_TRIAL_ROWS = 500
_CLEARLY = 0.9
_OTHER_UNITS = 4.0
_LEAST_TRUST = 0.1


def levelled(first: Series, second: Series, subsequence: bool) -> tuple[Floats, Floats]:
    """Both recordings' features, weighed, and without what sets the recordings apart as wholes."""
    if not subsequence:
        second = _in_units_of(first, second)
    centre, weights = first.features.mean(axis=0, dtype=float), channel_weights([first, second])
    x, y = (((s.features - centre) * weights).astype(np.result_type(s.features, np.float32)) for s in (first, second))
    offset, trust = (0, _overlap(x, y)) if subsequence else _from_trials(_few(x), _few(y))
    y -= offset
    x *= trust
    y *= trust
    return x, y


def _few(rows: Floats) -> Floats:
    return rows[:: -(-len(rows) // _TRIAL_ROWS)]


def _in_units_of(first: Series, second: Series) -> Series:
    ours, theirs = (np.ptp(_few(series.features), axis=0).astype(float) for series in (first, second))
    both = (ours > 0) & (theirs > 0)
    ratio = float(np.median(ours[both] / theirs[both])) if both.any() else 1.0
    if 1 / _OTHER_UNITS < ratio < _OTHER_UNITS:
        return second
    note(f"one recording varies {max(ratio, 1 / ratio):.3g} times as much as the other, so they are scaled to match")
    return Series(second.features * ratio, second.frames)


def _overlap(x: Floats, y: Floats) -> Floats:
    """Near 0 for a channel, such as a room's temperature, in which the shorter lies outside all of the longer."""
    short, long = sorted((x, y), key=len)
    level = short.mean(axis=0)
    gap = level - np.clip(level, long.min(axis=0), long.max(axis=0))
    return 1 / (1 + np.square(gap) / (long.var(axis=0) + short.var(axis=0) + 1e-12))


def _from_trials(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The offset to remove from y, and how well each channel agrees once the two are aligned.

    The person and the scene show in the difference of the means or, if time is spent very differently, of the ends.
    """
    offset, best = np.zeros_like(x[0]), dtw(x, y)
    for other in (y.mean(axis=0) - x.mean(axis=0), (y[[0, -1]] - x[[0, -1]]).mean(axis=0)):
        if (moved := dtw(x, y - other)).cost < _CLEARLY * best.cost:
            offset, best = other, moved
    a, b = x[best.path[:, 0]], y[best.path[:, 1]]
    agreement = 1 - (a - b).var(axis=0) / (a.var(axis=0) + b.var(axis=0) + 1e-30)
    return offset, np.sqrt(np.maximum(agreement, _LEAST_TRUST))
