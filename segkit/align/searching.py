"""Every occurrence of a short example in a long recording."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segkit.align.agreement import sample, steadiness
from segkit.align.chance import Judge, independent_frames
from segkit.align.holding import held_rows
from segkit.align.paths import Search
from segkit.align.rows import Rows
from segkit.align.warping.hard import dtw
from segkit.core.arrays import Floats, Ints
from segkit.core.errors import InputError
from segkit.core.jit import compiled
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
    weights, centre = steadiness([x, y]).astype(y.dtype), x.mean(axis=0).astype(y.dtype)
    x, y = (x - centre) * weights, y - centre
    y *= weights
    finder = _Finder(x, y, threshold)
    for candidates in _candidates(x, y):
        finder.take(candidates)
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
    """Looks closely at candidates, and keeps those that match."""

    def __init__(self, x: Floats, y: Floats, threshold: float) -> None:
        self._x, self._y, self._threshold = x, y, threshold
        self._taken = np.zeros(len(y), bool)
        self._judge: Judge | None = None
        self.found: list[tuple[int, int, float]] = []

    def take(self, candidates: Iterator[tuple[int, int]]) -> None:
        """From stretches of rows, the most promising first."""
        misses = 0
        for start, end in candidates:
            if self._taken[start:end].mean() > _MOST_OVERLAP:
                continue
            misses = 0 if self._keeps(start, end) else misses + 1
            if misses == _MOST_MISSES:
                break

    def _keeps(self, start: int, end: int) -> bool:
        x, y, middle, margin = self._x, self._y, (start + end) // 2, int(_MARGIN * (end - start)) + 2
        if self._taken[middle]:
            return False
        low, high = self._free_around(middle, (_FASTEST + 1) * len(x))
        start, end = max(start, low), min(end, high)
        left, offset = max(low, start - margin), y[start:end].mean(axis=0)
        window = y[left : min(high, end + margin)]
        for _ in range(2):
            path = dtw(x, window - offset, subsequence=True).path
            differences = window[path[:, 1]] - x[path[:, 0]]
            offset = differences.mean(axis=0)
        first, after = left + path[0, 1], left + path[-1, 1] + 1
        if (after - first) * (_FASTEST + 1) < len(x):
            return False
        if self._judge is None:
            tries = len(y) / len(x) * independent_frames(x)
            self._judge = Judge.of(x, y[first:after], Search().path, tries)
        match = self._judge.match(x, y[first:after], path - path[0])
        if match < self._threshold:
            return False
        usual_cost, pace = differences.var(axis=0).sum(), (after - first) / len(x)
        first -= _held(x, y[low:first][::-1] - offset, path, usual_cost, pace)
        after += _held(x[::-1], y[after:high] - offset, (path[-1] - path)[::-1], usual_cost, pace)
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


def _candidates(x: Floats, y: Floats) -> Iterator[Iterator[tuple[int, int]]]:
    """Stretches of y like the centred x at a low resolution, cheapest first: as y is, and then without its drift."""
    pooling = max(1, int(len(x) / np.clip(_ROWS_A_FRAME * independent_frames(sample(x, 1000)), *_COARSE_ROWS)))
    edges = even_bounds(len(y), max(1, len(y) // pooling))
    coarse_x, coarse_y = pooled_to(x, len(x) // pooling), pooled_to(y, len(edges) - 1)
    for view in (coarse_y, _without_drift(coarse_y, len(coarse_x))):
        totals, starts = _cheapest_ending(coarse_x.astype(np.float32), view.astype(np.float32))
        yield ((edges[start], edges[end]) for start, end in _apart(totals, starts))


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
