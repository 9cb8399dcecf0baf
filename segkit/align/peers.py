"""Training recordings aligned with some of their peers, without a model, and the channels that they agree in."""

from collections.abc import Sequence

import numpy as np

from segkit.align.agreement import agreement, sample, weights_of
from segkit.align.paths import Search
from segkit.core.arrays import Floats, Ints

Paths = dict[tuple[int, int], Ints]
"""Some cells of the path between recordings i and j."""

_MOST_CELLS = 1000  # of one path


def peer_paths(many: Sequence[Floats], most: int) -> Paths:
    """Paths between up to `most` pairs, which use the recordings evenly. A single one is paired with itself."""
    order, pairs = np.random.default_rng(0).permutation(len(many)).tolist(), dict[tuple[int, int], None]()
    for apart in range(1, max(2, min(len(many) // 2, most) + 1)):
        for i, j in zip(order, order[apart:] + order[:apart], strict=True):
            pairs[min(i, j), max(i, j)] = None
    return {(i, j): sample(Search().path(many[i], many[j]), _MOST_CELLS) for i, j in list(pairs)[:most]}


def agreed_weights(many: Sequence[Floats], paths: Paths) -> Floats:
    """The channels' weights by `agreement`, over all those paths together."""
    sides: tuple[list[Floats], list[Floats]] = [], []
    for pair, path in paths.items():
        for side, i, frames in zip(sides, pair, sample(path, 8000 // len(paths) + 2).T, strict=True):
            side.append(many[i][frames] - many[i][frames].mean(axis=0, dtype=float))
    return weights_of(*agreement(*map(np.concatenate, sides)))
