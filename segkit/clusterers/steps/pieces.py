"""Labelling the short pieces of several recordings, so that a label means the same in all.

Two accounts compete: the steps come in one order, though some may be missing; or they come in any order, and may
return. The second fits better by construction, so it must win by a margin.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from segkit.core.arrays import Floats, Ints, unit_rows
from segkit.core.viterbi import viterbi

_ANY_ORDER_MARGIN = 1.2
_MOST_IN_GRAPH = 1500
_SAME_TIME = 0.1


@dataclass(frozen=True)
class Pieces:
    directions: Floats
    weights: Floats
    """Lengths, averaging 1 in each recording."""
    times: Floats
    """From 0 to 1."""
    owners: Ints

    @classmethod
    def of(cls, means: list[Floats], bounds: list[Ints], k: int) -> "Pieces":
        weights = np.concatenate([np.diff(edges) / edges[-1] * (len(edges) - 1) for edges in bounds])
        times = np.concatenate([(edges[1:] + edges[:-1]) / 2 / edges[-1] for edges in bounds])
        rows = unit_rows(np.concatenate(means))
        spreads, axes = np.linalg.eigh((rows.T * weights) @ rows)  # so that no one contrast decides everything
        rows = unit_rows(rows @ axes / np.sqrt(np.maximum(spreads, 0) + spreads[-k:].mean() + 1e-12))
        return cls(rows, weights, times, np.repeat(np.arange(len(means)), list(map(len, means))))

    @cached_property
    def spans(self) -> list[slice]:
        return [slice(*pair) for pair in pairwise([0, *np.cumsum(np.bincount(self.owners))])]

    def likeness(self, labels: Ints, k: int) -> Floats:
        """Each piece's cosine to each label's mean in the other recordings; its own counts only if they have none."""
        members = (labels[:, None] == np.arange(k)) * self.weights[:, None]
        total = members.T @ self.directions
        others = (total - 0.99 * members[span].T @ self.directions[span] for span in self.spans)
        return np.concatenate([self.directions[s] @ unit_rows(m).T for s, m in zip(self.spans, others, strict=True)])

    def misfit(self, labels: Ints, k: int) -> float:
        return 1 - float(np.average(self.likeness(labels, k)[np.arange(len(labels)), labels], weights=self.weights))

    def decode(self, scores: Floats, moves: Floats) -> Ints:
        return np.concatenate([viterbi(scores[span], moves) for span in self.spans])


def shared_labels(pieces: Pieces, k: int) -> Ints:
    ordered, free = _one_order(pieces, k), _any_order(pieces, k)
    return free if pieces.misfit(ordered, k) > _ANY_ORDER_MARGIN * pieces.misfit(free, k) else ordered


def _one_order(pieces: Pieces, k: int) -> Ints:
    steps = np.arange(k)
    labels, early_or_late = (pieces.times * k).astype(int), np.square(pieces.times[:, None] * k - 0.5 - steps) / 2
    moves = np.where(steps >= steps[:, None], -2.0 * np.maximum(steps - steps[:, None] - 1, 0), -np.inf)
    for _ in range(5):
        labels = pieces.decode((4 * pieces.likeness(labels, k) - early_or_late) * pieces.weights[:, None], moves)
    return labels


def _any_order(pieces: Pieces, k: int) -> Ints:
    """Clusters of the graph of matches between recordings, then a Markov chain over them, fitted twice."""
    chosen = pieces.owners % -(-len(pieces.owners) // _MOST_IN_GRAPH) == 0
    some = {name: getattr(pieces, name)[chosen] for name in ("directions", "weights", "times")}
    labels = np.full(len(chosen), -1)
    labels[chosen] = _graph_clusters(
        replace(pieces, **some, owners=np.unique(pieces.owners[chosen], return_inverse=True)[1]), k
    )
    for _ in range(2):
        joins = (pieces.owners[1:] == pieces.owners[:-1]) & (labels[1:] >= 0)
        moves = np.full((k, k), len(pieces.spans) / k)
        np.add.at(moves, (labels[:-1][joins], labels[1:][joins]), 1)
        np.fill_diagonal(moves, 0)
        moves = 0.4 * np.eye(k) + 0.6 * moves / moves.sum(axis=1, keepdims=True)
        moments = np.linspace(0, 1, 41)
        near = np.exp(-0.5 * np.square((moments[:, None] - pieces.times) / _SAME_TIME))
        usual = near @ ((labels[:, None] == np.arange(k)) * pieces.weights[:, None]) + 1e-9
        timely = np.log(usual / usual.sum(axis=1, keepdims=True) + 0.1 / k)[np.rint(40 * pieces.times).astype(int)]
        scores = (20 * pieces.likeness(labels, k) + timely) * np.sqrt(pieces.weights[:, None])
        labels = pieces.decode(scores, np.log(moves))
    return labels


def _graph_clusters(pieces: Pieces, k: int) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.linalg import eigh

    count, owners = len(pieces.owners), pieces.owners
    if count <= k:
        return np.arange(count)
    cosines = np.maximum(pieces.directions @ pieces.directions.T, 0)
    links = cosines.copy()  # two pieces match better if those before them do, and those after
    follows = np.outer(*[owners[1:] == owners[:-1]] * 2) * np.float32(0.3)
    links[1:, 1:] += follows * cosines[:-1, :-1]
    links[:-1, :-1] += follows * cosines[1:, 1:]
    links = links**4 * (0.4 + 0.6 * np.exp(-0.5 * np.square((pieces.times[:, None] - pieces.times) / _SAME_TIME)))
    for _ in range(4):  # a piece has about one match in each other recording, however alike the two look overall
        totals = np.add.reduceat(links, [span.start for span in pieces.spans], axis=1)
        links = (links / (totals + 0.03 * totals.mean() + 1e-30)[:, owners]).T
    neighbours = np.abs(np.arange(count)[:, None] - np.arange(count)) == 1
    links = np.where(owners[:, None] == owners, 0.3 * neighbours * cosines, (links + links.T) / 2)
    degrees = links.sum(axis=1) + 1e-9
    _, vectors = eigh(links / np.sqrt(np.outer(degrees, degrees)), subset_by_index=(count - k, count - 1))
    return fcluster(linkage(unit_rows(vectors), "ward"), k, "maxclust") - 1
