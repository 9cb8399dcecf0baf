"""The best ways to cut a recording, found exactly at a working resolution."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segkit.clusterers.steps.metric import View
from segkit.core.arrays import Floats, Ints, squared_distances
from segkit.core.pooling import even_bounds

_LONGEST = 40  # times the mean length. It bounds the work when there are hundreds of segments


@dataclass(frozen=True)
class Blocks:
    """A recording as the running sums of its rows, at a few hundred `edges`."""

    edges: Ints
    sums: Floats

    @classmethod
    def of(cls, view: View, count: int) -> "Blocks":
        edges = even_bounds(len(view), min(count, len(view)))
        return cls(edges, view.sums(edges))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def lengths(self) -> Floats:
        """[end, start]: the frames between two edges."""
        return (self.edges[:, None] - self.edges).astype(np.float32)

    @cached_property
    def gains(self) -> Floats:
        """[end, start]: the squared error that a segment saves by having a mean of its own."""
        centred = self.sums - self.edges[:, None] / self.edges[-1] * self.sums[-1]
        return (squared_distances(centred) / np.maximum(self.lengths, 1)).astype(np.float32)

    def between(self, cuts: Ints) -> tuple[Floats, Ints]:
        """The sum of rows, and the length, of each segment between those edges."""
        return np.diff(self.sums[cuts], axis=0), np.diff(self.edges[cuts])

    def contrast(self, reach: int) -> Floats:
        """At each edge, the gain of cutting a window that reaches that many blocks to either side."""
        here = np.arange(len(self) + 1)
        before, after = np.maximum(here - reach, 0), np.minimum(here + reach, len(self))
        return np.maximum(self.gains[here, before] + self.gains[after, here] - self.gains[after, before], 0)


class Partitions:
    """For every number of segments up to `most`, the cuts with the highest sum of `scores[end, start]`."""

    def __init__(self, scores: Floats, allowed: np.ndarray, fewest: int, most: int) -> None:
        edges, fewest = len(scores), min(fewest, len(scores) - 1)
        reach = min(edges - 1, _LONGEST * edges // fewest)
        padded = np.full((edges, reach + edges), -np.inf, np.float32)
        np.copyto(padded[:, reach:], scores, where=allowed)
        # A row for each length, longest first, and a column for each end, so that a step is one sum of two arrays.
        self._scores = sliding_window_view(padded, reach, axis=1).diagonal().copy()
        self._best = np.full((min(most, edges - 1) + 1, reach + edges), -np.inf, np.float32)
        self._best[0, reach] = 0
        self._before = sliding_window_view(self._best, edges, axis=1)[:, :reach]
        options = np.empty_like(self._scores)
        for count in range(1, len(self._best)):
            fits = slice(max(0, reach - edges + count), None)  # the other segments take an edge each
            np.add(self._before[count - 1, fits], self._scores[fits], out=options[fits])
            options[fits].max(axis=0, out=self._best[count, reach:])

    @property
    def totals(self) -> Floats:
        """By the number of segments; -inf where there is no such partition."""
        return self._best[:, -1]

    @property
    def most(self) -> int:
        """The largest number of segments that is possible."""
        return int(np.flatnonzero(np.isfinite(self.totals))[-1])

    @property
    def chance(self) -> float:
        """What one more cut gains among the last half, where cuts should far outnumber real changes."""
        last, middle = self.totals[self.most], self.totals[(self.most + 1) // 2]
        return float(last - middle) / max(1, self.most // 2) + 1e-6 * float(last) + 1e-9

    def cuts(self, count: int) -> Ints:
        """The indices of the `count + 1` edges."""
        ends = [self._scores.shape[1] - 1]
        for left in range(count - 1, -1, -1):
            options = self._before[left, :, ends[-1]] + self._scores[:, ends[-1]]
            ends.append(ends[-1] - len(options) + int(options.argmax()))
        return np.array(ends[::-1])
