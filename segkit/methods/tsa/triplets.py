"""Triplet selection and loss, on a block whose rows are distributions."""

import numpy as np
import torch

from segkit.core.arrays import Floats, Ints
from segkit.core.contracts import Distance

_POSITIVE_SHARE = 0.05


def select(block: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """For each row, a positive from its most similar 5 % and a negative from those below its mean; never itself."""
    size = len(block)
    anchors = np.arange(size)
    unlikeness = -block
    unlikeness[anchors, anchors] = np.inf
    ranked = np.argsort(unlikeness, axis=1)[:, :-1]
    below_mean = np.maximum((unlikeness > -1 / size).sum(axis=1) - 1, 1)
    positives = ranked[anchors, rng.integers(max(1, round(_POSITIVE_SHARE * size)), size=size)]
    return positives, ranked[anchors, -1 - rng.integers(below_mean)]


def triplet_loss(
    rows: torch.Tensor, positives: Ints, negatives: Ints, distance: Distance, margin: float
) -> torch.Tensor:
    """The mean over rows i of max(0, d(i, i+) - d(i, i-) + margin)."""
    near, far = (distance(rows, rows.index_select(0, torch.from_numpy(other))) for other in (positives, negatives))
    return torch.relu(near - far + margin).mean()
