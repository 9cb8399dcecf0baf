"""Triplet selection and loss, on a block whose rows are distributions."""

from functools import partial

import numpy as np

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
    rows: Floats, positives: Ints, negatives: Ints, distance: Distance, margin: float
) -> tuple[float, Floats]:
    """The mean over rows i of max(0, d(i, i+) - d(i, i-) + margin), and its gradient by the rows."""
    differentiate = getattr(distance, "with_gradients", None) or partial(_by_torch, distance)
    near, near_by_anchor, by_positive = differentiate(rows, rows[positives])
    far, far_by_anchor, by_negative = differentiate(rows, rows[negatives])
    excess = near - far + margin
    weights, anchors = (excess > 0) / np.float32(len(rows)), np.arange(len(rows))
    to_positives, to_negatives = np.zeros((2, len(rows), len(rows)), np.float32)
    to_positives[positives, anchors], to_negatives[negatives, anchors] = weights, weights
    gradient = (
        weights[:, None] * (near_by_anchor - far_by_anchor) + to_positives @ by_positive - to_negatives @ by_negative
    )
    return float(weights @ excess), gradient


def _by_torch(distance: Distance, p: Floats, q: Floats) -> tuple[Floats, ...]:
    import torch

    sides = [torch.tensor(side, requires_grad=True) for side in (p, q)]
    distances = distance(*sides)
    gradients = torch.autograd.grad(distances.sum(), sides, allow_unused=True, materialize_grads=True)
    return distances.detach().numpy(), *(gradient.numpy() for gradient in gradients)
