"""One set of labels for the pieces of several recordings, which may differ in their person and their scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segkit.actions.cutting import Tile
from segkit.actions.grouping import Pieces
from segkit.actions.rows import even_means, spread_out
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints, squared_distances, unit_rows
from segkit.core.viterbi import viterbi

_MOST_AXES = 256
_MOST_COMPARED = 32
_STRETCHES = 24


@dataclass(frozen=True, eq=False)
class Matching:
    """The pieces of several recordings, as they are compared across recordings.

    Attributes:
        directions: Each piece's mean, whitened so that no single contrast decides everything, at unit length.
        weights: Each piece's length, relative to the mean.
        times: The middle of each piece, as a share of its recording.
        owners: The recording of each piece.
    """

    directions: Floats
    weights: Floats
    times: Floats
    owners: Ints
    settings: Settings

    @classmethod
    def of(cls, pieces: Pieces, k: int, settings: Settings) -> Matching:
        """From the pieces of tiles that are each a recording or a cycle, and have `k` actions in all."""
        weights = pieces.sizes / pieces.sizes.mean()
        rows = unit_rows(pieces.sums)
        _, strengths, axes = np.linalg.svd(rows * np.sqrt(weights, dtype=np.float32)[:, None], full_matrices=False)
        variances, axes = np.square(strengths[:_MOST_AXES]), axes[:_MOST_AXES]
        directions = unit_rows(rows @ axes.T / np.sqrt(variances + settings.contrast * variances[:k].mean() + 1e-12))
        times = np.concatenate([(edges[1:] + edges[:-1]) / 2 / edges[-1] for edges in pieces.cuts])
        return cls(directions, weights, times, pieces.owners, settings)

    @cached_property
    def recordings(self) -> list[slice]:
        """The pieces of each recording."""
        ends = np.cumsum(np.bincount(self.owners))
        return [slice(start, end) for start, end in zip([0, *ends[:-1]], ends, strict=True)]

    def labels(self, k: int) -> Ints:
        """Labels in one shared order, unless labels in any order predict each recording from the others better."""
        ordered, free = self._in_one_order(k), self.in_any_order(k)
        return free if self._misfit(ordered, k) > self.settings.order_margin * self._misfit(free, k) else ordered

    def _likeness(self, labels: Ints, k: int) -> Floats:
        """Each piece's cosine to each label's mean in the other recordings; its own counts only if they have none."""
        members = (labels[:, None] == np.arange(k)) * self.weights[:, None]
        total = members.T @ self.directions
        parts = []
        for own in self.recordings:
            elsewhere = total - 0.99 * members[own].T @ self.directions[own]
            parts.append(self.directions[own] @ unit_rows(elsewhere).T)
        return np.concatenate(parts)

    def _misfit(self, labels: Ints, k: int) -> float:
        return 1 - float(np.average(self._likeness(labels, k)[np.arange(len(labels)), labels], weights=self.weights))

    def _in_one_order(self, k: int) -> Ints:
        """Start from K equal parts, and move the pieces to the steps that they look like, keeping the order."""
        steps, settings = np.arange(k), self.settings
        early_or_late = np.square(self.times[:, None] * k - 0.5 - steps) / 2
        skipped = steps - steps[:, None] - 1
        moves = np.where(skipped >= -1, -settings.skip * np.maximum(skipped, 0), -np.inf)
        labels = (self.times * k).astype(np.int64)
        for _ in range(6):
            scores = (settings.order_likeness * self._likeness(labels, k) - early_or_late) * self.weights[:, None]
            labels = np.concatenate([viterbi(scores[own], moves) for own in self.recordings])
        return labels

    def in_any_order(self, k: int, timed: bool = True) -> Ints:
        """Spectral clustering of the graph of matches. If `timed`, pieces at the same time match better."""
        from scipy.cluster.hierarchy import fcluster, linkage
        from scipy.linalg import eigh

        count, settings = len(self.owners), self.settings
        if count <= k:
            return np.arange(count)
        same_time = np.exp(-0.5 * np.square((self.times[:, None] - self.times) / settings.same_time))
        links = np.maximum(self.directions @ self.directions.T, 0) ** settings.match_power
        links = links * (1 + timed * settings.time_bonus * same_time)
        for _ in range(4):  # a piece has about one match in each other recording, however alike the two look overall
            totals = np.add.reduceat(links, [own.start for own in self.recordings], axis=1)
            links = (links / (totals + settings.unmatched * totals.mean() + 1e-30)[:, self.owners]).T
        links = np.where(self.owners[:, None] == self.owners, 0, links + links.T)
        degrees = links.sum(axis=1) + 1e-9
        _, vectors = eigh(links / np.sqrt(np.outer(degrees, degrees)), subset_by_index=(count - k, count - 1))
        return fcluster(linkage(unit_rows(vectors), "ward"), k, "maxclust") - 1


def needs_centring(recordings: Sequence[Tile], settings: Settings) -> bool:
    """Whether stretches of the recordings match those of the others better without each recording's own mean."""
    some = [recordings[i] for i in spread_out(len(recordings), _MOST_COMPARED)]
    stretches = [even_means(one.rows, _STRETCHES) for one in some]
    owners = np.repeat(np.arange(len(some)), _STRETCHES)

    def distance_to_others(means: Sequence[Floats]) -> float:
        distances = np.where(owners[:, None] == owners, np.inf, squared_distances(np.concatenate(means)))
        return float(np.sqrt(np.median(distances.min(axis=1))))

    centred = [one - one.mean(axis=0) for one in stretches]
    offsets = np.var([one.mean(axis=0) for one in stretches], axis=0).sum()
    if offsets <= settings.offsets * np.concatenate(stretches).var(axis=0).sum():
        return False
    return distance_to_others(centred) < settings.centring * distance_to_others(stretches)
