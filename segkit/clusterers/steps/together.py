"""K actions in several recordings of one activity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segkit.clusterers.steps.counting import Counts, cells, same_action
from segkit.clusterers.steps.merging import merge, wobble
from segkit.clusterers.steps.metric import View, whitened
from segkit.clusterers.steps.pieces import Pieces, shared_labels
from segkit.clusterers.steps.refining import finish
from segkit.clusterers.steps.single import LAG, Cutter, split
from segkit.core.arrays import Floats, Ints, squared_distances
from segkit.core.segmentation import Segmentation

_PIECES = 2
_SHRINKAGE = 10.0
_MOST_COMPARED = 1000


def count_together(views: Sequence[View], counts: Sequence[Counts]) -> int:
    """The different actions of all recordings if most have a clear match; else as many as the fuller ones have."""
    usual = round(float(np.percentile([one.actions for one in counts], 75)))
    some = slice(None, None, -(-sum(one.certain for one in counts) // _MOST_COMPARED))
    views, counts = views[some], counts[some]
    found = [split(view, one.actions, one, 1) for view, one in zip(views, counts, strict=True)]
    joint = _one_origin(
        whitened(views, [LAG * len(view) / len(one.ids) for view, one in zip(views, found, strict=True)])
    )
    sums, noises = zip(*(wobble(view, one.bounds) for view, one in zip(joint, found, strict=True)), strict=True)
    dearest = same_action(
        2 * float(np.median(noises)) + 1e-3, np.concatenate([np.diff(cells(view)[0], axis=0) for view in joint])
    )
    labels, _ = merge(np.concatenate(sums), np.concatenate([np.diff(one.bounds) for one in found]), 1, dearest)
    different = len(set(labels.tolist()))
    return different if different <= min(0.75 * sum(one.actions for one in counts), 2 * usual) else usual


def split_together(
    views: Sequence[View], k: int, counts: Sequence[Counts], shortest: Sequence[int]
) -> list[Segmentation]:
    views = whitened(views, [LAG * len(view) / k for view in views], _SHRINKAGE)
    blocks, cuts = [], []
    for view, one, least in zip(views, counts, shortest, strict=True):
        cutter = Cutter.of(view, k, max(k, one.certain), max(round(_PIECES * k), one.certain), least)
        blocks.append(replace(cutter.blocks))  # a copy, without the cached squares
        cuts.append(cutter.partitions.cuts(cutter.partitions.most))
    bounds = [one.edges[edges] for one, edges in zip(blocks, cuts, strict=True)]

    # Each recording's own mean is usually its scene or its person, and is removed. Not if pieces match better with it.
    own, common = (_means(chosen, bounds) for chosen in (views, _one_origin(views)))
    means = common if _distance_to_others(common) < 0.7 * _distance_to_others(own) else own
    labels = shared_labels(Pieces.of(means, bounds, k), k)
    each = np.split(labels, np.cumsum([len(one) for one in means])[:-1])
    return list(map(finish, views, blocks, cuts, each, shortest))


def _one_origin(views: Sequence[View]) -> list[View]:
    origin = np.mean(np.array([view.origin for view in views]), axis=0)
    return [replace(view, origin=origin) for view in views]


def _means(views: Sequence[View], bounds: Sequence[Ints]) -> list[Floats]:
    return [np.diff(view.sums(b), axis=0) / np.diff(b)[:, None] for view, b in zip(views, bounds, strict=True)]


def _distance_to_others(means: Sequence[Floats]) -> float:
    """The median distance from a piece to its nearest in any other recording."""
    some = means[: max(2, _MOST_COMPARED // len(means[0]))]
    rows, owners = np.concatenate(some), np.repeat(np.arange(len(some)), list(map(len, some)))
    return float(np.sqrt(np.median(np.where(owners[:, None] == owners, np.inf, squared_distances(rows)).min(axis=1))))
