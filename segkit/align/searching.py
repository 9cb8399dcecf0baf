"""Every occurrence of a short example in a long recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segkit.align.agreement import sample, steadiness
from segkit.align.chance import Judge, independent_frames
from segkit.align.holding import held_rows
from segkit.align.paths import Search
from segkit.align.rows import Rows
from segkit.align.warping.band import columns
from segkit.align.warping.hard import path_within
from segkit.core.arrays import Floats, Ints
from segkit.core.errors import InputError
from segkit.core.jit import compiled
from segkit.core.notes import note
from segkit.core.pooling import even_bounds, pooled_to
from segkit.core.recording import Recording
from segkit.core.segmentation import NO_LABEL, Segmentation

_FASTEST = 4  # an occurrence takes from a quarter to four times as long as the example
_LEAST_FRAMES = 4
_COARSE_ROWS = (24, 200)
_ROWS_A_FRAME = 3  # in the coarse search, for each independent frame of the example
_MARGIN = 0.25  # of a candidate's length, in which its ends are sought again
_MOST_MISSES = 8  # candidates in a row that do not match, after which the worse ones are not looked at
_MOST_OVERLAP = 0.25  # of an occurrence, with better ones


@dataclass(frozen=True)
class Occurrence:
    """Frames `start` up to `end` of the recording, and their `match` with the example, from 0 to 1."""

    start: int
    end: int
    match: float
    start_seconds: float | None = None
    end_seconds: float | None = None


def occurrences(example: Rows, recording: Rows, threshold: float) -> list[Occurrence]:
    """The stretches whose match reaches the threshold, in the order of time. No two overlap."""
    x, y = example.judged, recording.judged
    if len(x) < _LEAST_FRAMES or not np.ptp(x, axis=0).any():
        raise InputError(f"{example.recording.name}: an example needs {_LEAST_FRAMES} frames or more, which differ")
    if len(x) > _FASTEST * len(y):
        raise InputError(
            f"{example.recording.name} is far longer than {recording.recording.name}. Give the example first"
        )
    if len(x) > len(y):
        note(f"the example, {example.recording.name}, is the longer of the two. It comes first")
    weights, finder = steadiness([x, y]).astype(y.dtype), _Finder(x, y, threshold)
    finder.search(weights, with_drift=True)
    finder.search(weights, with_drift=False)
    if weights.max() > 2 * weights.min():  # an encoder's channels do better in their own scales
        finder.search(np.full_like(weights, np.median(weights)), with_drift=False)
    clock, found = recording.recording.clock, []
    for first, after, match in sorted(finder.found):
        frames = recording.edges[[first, after]]
        seconds = clock.seconds(frames).round(6).tolist() if clock else ()
        found.append(Occurrence(int(frames[0]), int(frames[1]), round(match, 3), *seconds))
    return found


def as_segments(found: Sequence[Occurrence], label: str, searched: Recording) -> Segmentation:
    """A segment with that label for each occurrence, and background between."""
    bounds = np.unique([0, searched.frames, *(frame for one in found for frame in (one.start, one.end))])
    ids = np.where(np.isin(bounds[:-1], [one.start for one in found]), 0, NO_LABEL)
    return Segmentation(bounds, ids, (label,), clock=searched.clock)


class _Finder:
    """Searches at a low resolution, looks closely at the best candidates, and keeps those that match."""

    def __init__(self, x: Floats, y: Floats, threshold: float) -> None:
        self._x, self._y, self._threshold = x, y, threshold
        self._centre, self._frames = x.mean(axis=0), independent_frames(sample(x, 1000) * steadiness([x]))
        pooling = max(1, int(len(x) / np.clip(_ROWS_A_FRAME * self._frames, *_COARSE_ROWS)))
        self._coarse = [pooled_to(rows, max(1, len(rows) // pooling)) for rows in (x, y)]
        self._edges = even_bounds(len(y), len(self._coarse[1]))
        self._taken = np.zeros(len(y), bool)
        self._judge: Judge | None = None
        self.found: list[tuple[int, int, float]] = []

    def search(self, weights: Floats, with_drift: bool) -> None:
        """Add the occurrences that a coarse search finds with those channel weights, with the drift or without."""
        x, y = ((rows - self._centre) * weights for rows in self._coarse)
        totals, starts = _cheapest_ending(x, y if with_drift else _without_drift(y, len(x)))
        misses = 0
        for rows in _apart(totals, starts):
            start, end = self._edges[list(rows)]
            if self._taken[start:end].mean() <= _MOST_OVERLAP and not self._taken[(start + end) // 2]:
                misses = 0 if self._keeps(start, end, weights) else misses + 1
            if misses == _MOST_MISSES:
                break

    def _keeps(self, start: int, end: int, weights: Floats) -> bool:
        """Whether there is an occurrence about those rows. Its offset is removed, and its ends are sought again."""
        x, y = (self._x - self._centre) * weights, self._y
        low, high = self._free_around((start + end) // 2, (_FASTEST + 1) * len(x))
        start, end, margin = max(start, low), min(end, high), int(_MARGIN * (end - start)) + 2
        left, level = max(low, start - margin), y[start:end].mean(axis=0)
        window, offset = (y[left : min(high, end + margin)] - level) * weights, np.zeros_like(level)
        for _ in range(2):
            path = path_within(x, window - offset, *columns(len(x), len(window), None), open_ends=True)
            differences = window[path[:, 1]] - x[path[:, 0]]
            offset = differences.mean(axis=0)
        first, after = left + path[0, 1], left + path[-1, 1] + 1
        if (after - first) * (_FASTEST + 1) < len(x):
            return False
        if self._judge is None:
            tries = len(y) / len(x) * self._frames**2  # places, and ways to bend
            self._judge = Judge.of(self._x, y[first:after], Search().path, tries, around=y)
        match = self._judge.match(self._x, y[first:after], path - path[0])
        if match < self._threshold:
            return False
        usual_cost, pace = differences.var(axis=0).sum(), (after - first) / len(x)
        earlier, later = ((rows - level) * weights - offset for rows in (y[low:first][::-1], y[after:high]))
        first -= _held(x, earlier, path, usual_cost, pace)
        after += _held(x[::-1], later, (path[-1] - path)[::-1], usual_cost, pace)
        self._taken[first:after] = True
        self.found.append((int(first), int(after), match))
        return True

    def _free_around(self, row: int, reach: int) -> tuple[int, int]:
        """The rows about that one, within reach, which no occurrence has taken."""
        sides = (self._taken[max(0, row - reach) : row][::-1], self._taken[row : row + reach])
        before, after = (int(np.append(side, True).argmax()) for side in sides)
        return row - before, row + after


def _held(x: Floats, outwards: Floats, path: Ints, usual_cost: float, pace: float) -> int:
    """The rows before the path that belong to the pose which the example starts in.

    If the recording holds it for far longer than the example does, it is a rest, and only the example's share counts.
    """
    own = max(1, held_rows(x, x[0], usual_cost))
    matched = path[path[:, 0] < own, 1].max() - path[0, 1] + 1
    held = held_rows(outwards[: _FASTEST * own], x[:own].mean(axis=0), usual_cost)
    return held if matched + held <= (_FASTEST - 1) * own else min(held, max(0, round(pace * own) - matched))


def _without_drift(rows: Floats, reach: int) -> Floats:
    """Less their mean over about twice that many rows."""
    means = pooled_to(rows, max(1, 4 * len(rows) // reach))
    sums, places = np.cumsum(np.pad(means, ((1, 0), (0, 0))), axis=0, dtype=float), np.arange(len(means))
    lows, highs = np.maximum(places - 3, 0), np.minimum(places + 4, len(means))
    drift = ((sums[highs] - sums[lows]) / (highs - lows)[:, None]).astype(rows.dtype)
    return rows - drift[np.arange(len(rows)) * len(means) // len(rows)]


def _apart(totals: Floats, starts: Ints) -> Iterator[tuple[int, int]]:
    """The stretches that end at a local minimum of the totals, cheapest first, without those inside a cheaper one."""
    padded = np.pad(totals, 1, constant_values=np.inf)
    ends, seen = np.flatnonzero((totals <= padded[:-2]) & (totals < padded[2:])), np.zeros(len(totals), bool)
    for end in ends[np.argsort(totals[ends], kind="stable")].tolist():
        if seen[starts[end] : end + 1].mean() <= _MOST_OVERLAP:
            seen[starts[end] : end + 1] = True
            yield int(starts[end]), end + 1


def _cheapest_ending(x: Floats, y: Floats) -> tuple[Floats, Ints]:
    """For each row of y, the cost of the cheapest match of all of x that ends there, and the row at which it starts.

    Each row of x is matched once, so that a short match is no cheaper than a long one.
    """
    x, y = x.astype(np.float32), y.astype(np.float32, copy=False)
    totals, starts = np.zeros(len(y), np.float32), np.arange(len(y), dtype=np.int32)
    squares = np.einsum("ij,ij->i", y, y)
    for top in range(0, len(x), 16):
        _advance((-2 * x[top : top + 16]) @ y.T, squares, totals, starts, top == 0)
    return totals, starts


@compiled
def _advance(products: Floats, squares: Floats, totals: Floats, starts: Ints, is_first: bool) -> None:
    """Take the totals through some rows of x, each of which moves on by up to `_FASTEST` rows of y."""
    last_totals = np.full(len(totals) + _FASTEST, np.inf, totals.dtype)
    last_starts = np.zeros(len(totals) + _FASTEST, starts.dtype)
    for row in range(len(products)):
        if row or not is_first:
            for j in range(len(totals)):
                last_totals[j + _FASTEST], last_starts[j + _FASTEST] = totals[j], starts[j]
            for back in range(_FASTEST):
                earlier_totals, earlier_starts = last_totals[back:], last_starts[back:]
                for j in range(len(totals)):
                    is_cheaper = earlier_totals[j] < totals[j]
                    starts[j] = earlier_starts[j] if is_cheaper else starts[j]
                    totals[j] = earlier_totals[j] if is_cheaper else totals[j]
        for j in range(len(totals)):
            totals[j] += products[row, j] + squares[j]
