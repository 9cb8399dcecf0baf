"""From cuts at the working resolution to boundaries at the full rate, with their confidence."""

import numpy as np

from segkit.clusterers.steps.merging import merge_cost, wobble
from segkit.clusterers.steps.metric import View
from segkit.clusterers.steps.partition import Blocks
from segkit.core.arrays import Ints
from segkit.core.segmentation import Segmentation

_EVEN_ODDS = 4.0
_NEAR = 4  # frames
_FLAT = 10.0  # a steady drift gives 6


def refine(view: View, blocks: Blocks, cuts: Ints, shortest: int = 1) -> Ints:
    """The cuts in frames, each moved by at most a block to where its two segments' means fit the frames best."""
    sums, sizes = blocks.between(cuts)
    means, bounds, reach = sums / sizes[:, None], blocks.edges[cuts], -(-len(view) // len(blocks))
    for i in range(1, len(bounds) - 1):
        first = max(bounds[i] - reach, bounds[i - 1] + shortest)
        last = min(bounds[i] + reach, bounds[i + 1] - shortest)
        if first < last:
            before, after = means[i - 1], means[i]
            leaning = (view.rows(slice(first, last)) - (before + after) / 2) @ (before - after)
            if leaning.any():
                bounds[i] = first + np.append(0, leaning.cumsum()).argmax()
    return bounds


def snap(view: View, bounds: Ints, shortest: int) -> Ints:
    """Each boundary, moved to a hard cut if one is near: where channels jump that are flat over both segments.

    The metric counts such a channel little more than a noisy one, so it can miss the cut by a few frames.
    """
    bounds, margin = bounds.copy(), max(shortest, _NEAR)
    for i in range(1, len(bounds) - 1):
        first, last = max(bounds[i] - _NEAR, bounds[i - 1] + margin), min(bounds[i] + _NEAR, bounds[i + 1] - margin)
        if first < last:
            sides = view.channels(np.linspace(bounds[[i - 1, i + 1]], [first, last], 18)[1:-1].astype(int))
            gap = np.diff(sides.mean(axis=0), axis=0)[0]
            gap *= np.square(gap) > _FLAT * sides.var(axis=0).sum(axis=0) + 0.1
            jumps = np.diff(view.channels(slice(first - 1, last + 1)) @ gap)
            if jumps.max() > gap @ gap / 2:
                bounds[i] = first + jumps.argmax()
    return bounds


def finish(view: View, blocks: Blocks, cuts: Ints, labels: Ints, shortest: int) -> Segmentation:
    """Join neighbours of one label, and refine what is left.

    A boundary's confidence is g / (g + 4 w), where g is what it gains and w what halving a segment typically does.
    """
    runs = Segmentation.from_labels(labels)
    bounds = snap(view, refine(view, blocks, cuts[runs.bounds], shortest), shortest)
    sums, noise = wobble(view, bounds)
    sizes = np.diff(bounds)
    gains = merge_cost(sums[:-1], sizes[:-1], sums[1:], sizes[1:])
    return Segmentation(bounds, runs.ids, confidence=gains / (gains + _EVEN_ODDS * noise + 1e-9))
