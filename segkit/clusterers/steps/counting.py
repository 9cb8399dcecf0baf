"""How many segments and actions a recording has.

Two counts bracket the answer. A cut is plausible if it gains several times what cuts gain once they far outnumber any
real changes. It is certain if slow drift, as short-term correlation predicts it, cannot explain it either.
Their geometric mean is the estimate, unless the gains of further cuts end in a clear drop.
"""

from dataclasses import dataclass

import numpy as np

from segkit.clusterers.steps.merging import merge, wobble
from segkit.clusterers.steps.metric import View, whitened
from segkit.clusterers.steps.partition import Blocks, Partitions
from segkit.clusterers.steps.refining import refine
from segkit.core.arrays import Floats

MOST_SEGMENTS = 1000
RESOLUTIONS = (256, 1024, 4096)
_PLAUSIBLE = 5.0
_CERTAIN = 3.5
_CLEAR_DROP = 1.5
_SAME_ACTION = 2.2


@dataclass(frozen=True)
class Counts:
    certain: int
    """Segments."""
    actions: int
    clear: bool = False
    """Whether the gains ended in a clear drop."""


def count(view: View) -> Counts:
    """A long recording may have more segments than the first resolution shows.

    Looking closer always finds more, so a finer count is taken only if it is clear, or the first saw next to nothing.
    """
    first = _count(view, RESOLUTIONS[0])
    finer = (_count(view, resolution) for resolution in RESOLUTIONS[1:] if len(view) >= 12 * resolution)
    better = (found for found in finer if found.clear or found.certain > 40 * first.certain)
    return first if first.clear else next(better, first)


def same_action(noise: float, steps: Floats) -> float:
    """The highest cost at which two segments still count as one action."""
    return _SAME_ACTION * noise * _luck(steps)


def cells(view: View, resolution: int = RESOLUTIONS[0]) -> tuple[Floats, int]:
    """Means of about a quarter of a block, and their size. Judged on these, drift does not depend on the frame rate."""
    size = max(1, len(view) // (4 * resolution))
    return np.diff(view.sums(np.arange(0, len(view) + 1, size)), axis=0) / size, size


def _count(view: View, resolution: int) -> Counts:
    if len(view) < 6:
        return Counts(1, 1)
    (view,) = whitened([view], [len(view) / resolution])
    blocks = Blocks.of(view, resolution)
    most = max(len(blocks) // 3, min(len(blocks) // 2, 12))
    partitions = Partitions(blocks.gains, blocks.lengths > 0, max(1, resolution // 8 - 32), most)
    totals, (rows, size) = partitions.totals, cells(view, resolution)
    steps = np.diff(rows, axis=0)
    variance, step, luck = rows.var(axis=0).sum(), np.square(steps).sum(axis=1).mean() / 2 + 1e-12, _luck(steps)

    def worth(price: float) -> int:
        return min(int((totals - price * np.arange(len(totals))).argmax()), MOST_SEGMENTS)

    def drift(segments: int) -> float:
        """The long-run variance of what that many segments leave, were it a first-order autoregression."""
        left = max(variance - totals[segments] / len(view), 0)
        return size * left * max(1, 2 * left / step - 1)

    certain = plausible = worth(_PLAUSIBLE * partitions.chance)
    while (fewer := worth(_CERTAIN * luck * drift(certain))) < certain:  # fewer cuts leave more to count as drift
        certain = fewer
    segments = round(np.sqrt(certain * plausible))
    possible = np.flatnonzero(np.isfinite(totals))
    gains = np.sort(np.diff(totals[possible]))[::-1] + partitions.chance / 10
    drops = possible[1:-1][(gains[:-1] > _CLEAR_DROP * luck * gains[1:]) & (gains[:-1] > 2.5 * partitions.chance)]
    if clear := bool(len(drops) and drops[-1] >= segments):
        certain = segments = min(int(drops[-1]), MOST_SEGMENTS)

    bounds = refine(view, blocks, partitions.cuts(segments))
    sums, noise = wobble(view, bounds)
    labels, _ = merge(sums, np.diff(bounds), 1, same_action(max(noise, partitions.chance), steps))
    return Counts(certain, len(set(labels.tolist())), clear)


def _luck(steps: Floats) -> float:
    """Noise along few directions often exceeds its mean by far; along many it hardly does."""
    covariance = steps.T @ steps
    return 1 + 3 * (np.square(covariance).sum() + 1e-24) / (np.trace(covariance) ** 2 + 1e-24)
