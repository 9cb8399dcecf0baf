"""The F1 scores of CTE and ASOT, whose code draws 15 frames from each true segment. These are their expected values.

Both join an activity's videos end to end, and count K, not the predicted segments, for precision. They can exceed 100.
"""

from collections.abc import Sequence

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation
from segkit.metrics.matching import Matched
from segkit.metrics.values import Share, percent


def soft_f1(scope: Sequence[Matched]) -> list[Share]:
    """CTE's: a segment earns the share of its frames that is right, and the last one is never counted."""
    right, owners = _segments(scope)
    return _f1(scope, right[:-1], owners[:-1])


def majority_f1(scope: Sequence[Matched]) -> list[Share]:
    """ASOT's: a segment earns 1 if at least 8 of the 15 are right."""
    from scipy.special import bdtrc

    right, owners = _segments(scope)
    return _f1(scope, bdtrc(7, 15, right), owners)


def _segments(scope: Sequence[Matched]) -> tuple[Floats, Ints]:
    """The share of each joined true segment that is right, and the recording that it starts in."""
    truth = np.concatenate([one.truth for one in scope])
    right = truth == np.concatenate([one.prediction for one in scope])
    runs = Segmentation.from_labels(truth)
    starts, kept = runs.bounds[:-1], scope[0].foreground[runs.ids]
    owners = np.searchsorted(np.cumsum([len(one.truth) for one in scope]), starts, side="right")
    return (np.add.reduceat(right.astype(float), starts) / np.diff(runs.bounds))[kept], owners[kept]


def _f1(scope: Sequence[Matched], credit: Floats, owners: Ints) -> list[Share]:
    classes = np.count_nonzero(np.sum([one.true for one in scope], axis=0) * scope[0].foreground)
    earned, counts = (np.bincount(owners, weights, minlength=len(scope)) for weights in (credit, None))
    return [percent(2 * hits, classes + count) for hits, count in zip(earned, counts, strict=True)]
