"""The best ways to cut a few hundred rows into segments, found exactly by dynamic programming.

A segment's *gain* is the squared error that it saves by having a mean of its own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segkit.actions.rows import squared_norms
from segkit.core.arrays import Floats, Ints, squared_distances


@dataclass(frozen=True, eq=False)
class Tile:
    """Consecutive rows of one recording, and the length of each, in units of a row of the usual length."""

    rows: Floats
    sizes: Floats

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def times(self) -> Floats:
        """The total size before each edge."""
        return np.append(0, np.cumsum(self.sizes, dtype=np.float64))

    @cached_property
    def sums(self) -> Floats:
        """The weighted sum of the rows before each edge."""
        sums = np.zeros((len(self) + 1, self.rows.shape[1]))
        np.cumsum(self.rows * self.sizes[:, None], axis=0, out=sums[1:])
        return sums

    @cached_property
    def variance(self) -> float:
        """The squared error of the tile as one segment."""
        return max(0.0, float(self.sizes @ squared_norms(self.rows) - self.sums[-1] @ self.sums[-1] / self.times[-1]))

    @cached_property
    def gains(self) -> Floats:
        """[start, end]: the gain of the segment between two edges, or minus infinity if it would be empty."""
        centred = self.sums - self.times[:, None] / self.times[-1] * self.sums[-1]
        lengths = (self.times - self.times[:, None]).astype(np.float32)
        gains = squared_distances(centred).astype(np.float32) / np.maximum(lengths, np.float32(1e-6))
        gains[lengths <= 0] = -np.inf
        return gains

    def halved(self) -> Tile:
        """The tile with each two rows joined."""
        edges = np.append(np.arange(0, len(self), 2), len(self))
        sizes = np.diff(self.times[edges])
        return Tile(np.diff(self.sums[edges], axis=0) / sizes[:, None], sizes)

    def split_gains(self, starts: Ints, cuts: Ints, ends: Ints) -> Floats:
        """What each cut gains in the stretch from its start to its end; 0 for a cut at either of those."""
        gains = self.gains
        inside = (starts < cuts) & (cuts < ends)
        return (
            np.maximum(np.where(inside, gains[starts, cuts] + gains[cuts, ends], 0) - gains[starts, ends], 0) * inside
        )

    def contrast(self, reach: int) -> Floats:
        """At each edge, the gain of cutting a window that reaches that many rows to either side."""
        edges = np.arange(len(self) + 1)
        return self.split_gains(np.maximum(edges - reach, 0), edges, np.minimum(edges + reach, len(self)))


class Partitions:
    """For each number of segments, the partition with the highest sum of `scores[start, end]`.

    Args:
        scores: What each segment is worth; minus infinity where it is not allowed.
        most: The largest number of segments to consider.
    """

    def __init__(self, scores: Floats, most: int) -> None:
        edges = len(scores)
        self._scores = scores
        self._best = np.full((min(most, edges - 1) + 1, edges), -np.inf, np.float32)
        self._best[0, 0] = 0
        options = np.empty_like(scores)
        for count in range(1, len(self._best)):
            first = count - 1  # the segments before this one take a row each
            np.add(self._best[first, first:, None], scores[first:], out=options[first:])
            options[first:].max(axis=0, out=self._best[count])

    @property
    def totals(self) -> Floats:
        """The best sum for 1, 2, ... segments, as far as a partition is possible."""
        totals = self._best[1:, -1]
        return totals[np.isfinite(totals)].astype(np.float64)

    def cuts(self, count: int) -> Ints:
        """The `count + 1` edges of the best partition into that many segments."""
        edges = [len(self._scores) - 1]
        for before in range(count - 1, -1, -1):
            edges.append(int((self._best[before] + self._scores[:, edges[-1]]).argmax()))
        return np.array(edges[::-1])
