"""Scores that count frames. Each takes the recordings that were matched together, and gives each one's share."""

from collections.abc import Sequence

import numpy as np

from segkit.core.arrays import Floats
from segkit.metrics.matching import Matched
from segkit.metrics.values import Share, percent


def mof(scope: Sequence[Matched]) -> list[Share]:
    """Mean over frames: the share that is right."""
    return [percent(one.hits[one.foreground].sum(), one.true[one.foreground].sum()) for one in scope]


def iou(scope: Sequence[Matched]) -> list[Share]:
    """The mean of J_c over the true classes, their frames pooled. The weights sum to the number of classes."""
    counted = (np.sum([one.true for one in scope], axis=0) > 0) & scope[0].foreground
    unions = np.sum([one.union for one in scope], axis=0)[counted]
    return [percent((one.hits[counted] / unions).sum(), (one.union[counted] / unions).sum()) for one in scope]


def iou_by_size(scope: Sequence[Matched]) -> list[Share]:
    """J_c weighted by the length of class c, which favours long actions."""
    return [percent(_jaccard(one) @ one.true, one.true.sum()) for one in scope]


def iou_by_k(scope: Sequence[Matched]) -> list[Share]:
    """The sum of J_c over the number of clusters asked for."""
    return [percent(_jaccard(one).sum(), one.k) for one in scope]


def macro_f1(scope: Sequence[Matched]) -> list[Share]:
    """The mean F1 over labels that are true or predicted, so that a surplus cluster adds a zero."""
    return [
        percent((2 * one.hits / np.maximum(one.true + one.predicted, 1)).sum(), np.count_nonzero(one.union))
        for one in scope
    ]


def _jaccard(one: Matched) -> Floats:
    return one.hits / np.maximum(one.union, 1)
