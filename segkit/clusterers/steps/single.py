"""K actions in one recording."""

from dataclasses import dataclass

import numpy as np

from segkit.clusterers.steps.counting import RESOLUTIONS, Counts
from segkit.clusterers.steps.merging import merge, wobble
from segkit.clusterers.steps.metric import View, whitened
from segkit.clusterers.steps.partition import Blocks, Partitions
from segkit.clusterers.steps.refining import finish
from segkit.core.arrays import Ints
from segkit.core.segmentation import Segmentation

LAG = 0.1
"""Of the mean length of a segment: change over a shorter time than this is noise."""
_EVENNESS = 0.1
_SHARPNESS = 0.2
_RETURN_PRICE = 0.45
_MISMATCH = 6.0


@dataclass(frozen=True)
class Cutter:
    """A recording's best partitions, under priors that favour even lengths and sharp boundaries."""

    blocks: Blocks
    partitions: Partitions
    typical: float
    """The gain of an average segment."""
    unit: float
    """What the priors are measured in: `typical`, or less if the signal is so clean that it needs no prior."""

    @classmethod
    def of(cls, view: View, k: int, expected: int, most: int, shortest: int) -> "Cutter":
        blocks = Blocks.of(view, min(max(RESOLUTIONS[0], 6 * expected), RESOLUTIONS[-1]))
        plain = Partitions(blocks.gains, blocks.lengths > 0, k, max(most, len(blocks) // 3))
        typical = float(plain.totals[min(max(k, 2), plain.most)]) / k + 1e-9
        unit = min(typical, 30 * plain.chance)
        contrast = blocks.contrast(max(1, round(2 * LAG * len(blocks) / expected)))
        sharp = _SHARPNESS * np.log(contrast / (contrast.mean() + 1e-30) + 0.1)
        scores = blocks.gains / unit + _EVENNESS * np.log(np.maximum(blocks.lengths, 1)) + sharp[:, None]
        return cls(blocks, Partitions(scores, blocks.lengths >= min(shortest, len(view)), k, most), typical, unit)

    def labelled(self, segments: int, k: int) -> tuple[float, Ints, Ints]:
        """The worth of cutting into that many segments and merging them to `k` actions; the cuts; their labels."""
        cuts = self.partitions.cuts(segments)
        labels, mismatch = merge(*self.blocks.between(cuts), k)
        # Two performances of one action differ about as much as two halves of one, so that much is forgiven.
        forgiven = max(0, segments - k) * min(1.5 * wobble(self.blocks, cuts)[1], self.typical / 4)
        gain = float(self.blocks.gains[cuts[1:], cuts[:-1]].sum()) - _MISMATCH * max(0, mismatch - forgiven)
        return gain / self.unit - _RETURN_PRICE * np.count_nonzero(np.diff(labels)), cuts, labels


def split(view: View, k: int, counts: Counts, shortest: int) -> Segmentation:
    """At most `k` actions. There are more segments than that only where an action clearly returns."""
    if k == 1 or len(view) == 1:
        return Segmentation(np.array([0, len(view)]), np.array([0]), confidence=np.empty(0))
    expected = max(k, counts.certain)
    (view,) = whitened([view], [LAG * len(view) / expected])
    cutter = Cutter.of(view, k, expected, expected + min(expected + 2, 100), shortest)
    most = cutter.partitions.most
    tried = {k, k + 1, k + 2, counts.certain, *np.geomspace(k, max(k, most), 5).round().astype(int).tolist()}
    candidates = (cutter.labelled(n, k) for n in sorted({min(max(n, k), most) for n in tried}))
    _, cuts, labels = max(candidates, key=lambda candidate: candidate[0])
    return finish(view, cutter.blocks, cuts, labels, shortest)
