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
    runs, prediction, owners = _joined(scope)
    return _f1(scope, (_hits(runs, prediction) / np.diff(runs.bounds))[:-1], owners[:-1])


def majority_f1(scope: Sequence[Matched]) -> list[Share]:
    """ASOT's: a segment earns 1 if at least 8 of the 15 have its label. They are drawn from it and the next frame."""
    from scipy.special import bdtrc

    runs, prediction, owners = _joined(scope)
    hits, lengths = _hits(runs, prediction), np.diff(runs.bounds)
    hits[:-1] += prediction[runs.bounds[1:-1]] == runs.ids[:-1]
    lengths[:-1] += 1
    return _f1(scope, bdtrc(7, 15, hits / lengths), owners)


def _joined(scope: Sequence[Matched]) -> tuple[Segmentation, Ints, Ints]:
    """The true segments and the predicted frames of all recordings, and the recording that each segment starts in.

    Background frames are deleted first, so segments of one class with only background between them are one.
    """
    kept = [one.foreground[one.truth] for one in scope]
    truth = np.concatenate([one.truth[frames] for one, frames in zip(scope, kept, strict=True)])
    prediction = np.concatenate([one.prediction[frames] for one, frames in zip(scope, kept, strict=True)])
    runs = Segmentation.from_labels(truth) if len(truth) else Segmentation(np.zeros(1, int), truth)
    return runs, prediction, np.searchsorted(np.cumsum([frames.sum() for frames in kept]), runs.bounds[:-1], "right")


def _hits(runs: Segmentation, prediction: Ints) -> Floats:
    return np.diff(np.append(0.0, np.cumsum(runs.labels == prediction))[runs.bounds])


def _f1(scope: Sequence[Matched], credit: Floats, owners: Ints) -> list[Share]:
    classes = np.count_nonzero(np.sum([one.true for one in scope], axis=0) * scope[0].foreground)
    earned, counts = (np.bincount(owners, weights, minlength=len(scope)) for weights in (credit, None))
    return [percent(2 * hits, classes + count) for hits, count in zip(earned, counts, strict=True)]
