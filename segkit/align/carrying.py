"""Carrying a reference's labels onto another recording."""

from dataclasses import replace

import numpy as np

from segkit.align.holding import held_rows
from segkit.align.pairs import Matching, Pairing
from segkit.align.rows import Rows, common_rows
from segkit.core.arrays import Ints
from segkit.core.recording import Recording
from segkit.core.segmentation import BACKGROUND, NO_LABEL, UNKNOWN, Segmentation

_SQUEEZED = 1 / 3  # of the rows that a step would take at the target's overall pace
_MISFIT = 2.0  # times the cost of a match in the other steps
_NEARLY_ALL = 0.5  # of the cost between unrelated rows


def paired_by_steps(target: Recording, reference: Recording, truth: Segmentation, how: Matching) -> Pairing:
    """The target matched with the reference, less those of the reference's segments that the target skips."""
    ours, theirs = common_rows([target, reference], how.model)
    steps, found = _steps_of(theirs, truth), how.pair_rows(ours, theirs)
    while (skipped := _skipped(found, steps[found.kept])) is not None:
        found = how.pair_rows(ours, theirs, found.kept[steps[found.kept] != skipped])
    return found


def absent_steps(found: Pairing, truth: Segmentation) -> Ints:
    """The numbers of the reference's segments that were left out of the pairing."""
    steps = _steps_of(found.second, truth)
    return np.setdiff1d(steps, steps[found.kept])


def carried_steps(found: Pairing, truth: Segmentation) -> Ints:
    """For each frame of the target, the number of its segment in the reference; -1 outside of what they share."""
    mapping, absent = found.mapping, absent_steps(found, truth)
    steps = np.searchsorted(truth.bounds, np.ma.getdata(mapping), "right") - 1
    if len(absent):  # a frame between two rows can land in the gap, and then goes to the nearer side
        present = np.flatnonzero(~np.isin(np.repeat(np.arange(len(truth.ids)), np.diff(truth.bounds)), absent))
        nearest = np.rint(np.interp(np.ma.getdata(mapping), present, np.arange(len(present)))).astype(np.int64)
        steps = np.searchsorted(truth.bounds, present[nearest], "right") - 1
    steps[np.ma.getmaskarray(mapping)] = -1
    if found.matching.subsequence:
        start, end = _covered(found)
        steps[:start] = steps[end:] = -1
    return steps


def carried(found: Pairing, truth: Segmentation) -> Segmentation:
    """The target's segments. One that does not belong is `unknown` throughout."""
    target, names = found.first.recording, truth.names
    if found.belongs:
        outside = names.index(BACKGROUND) if names and BACKGROUND in names else NO_LABEL
        segments = Segmentation.from_labels(np.append(truth.ids, outside)[carried_steps(found, truth)], names)
    else:
        segments = Segmentation(np.array([0, target.frames]), np.zeros(1, np.int64), (UNKNOWN,))
    return replace(segments, clock=target.clock, match=found.match).with_missing(target.missing)


def _steps_of(rows: Rows, truth: Segmentation) -> Ints:
    return np.searchsorted(truth.bounds, rows.frames_at(np.arange(len(rows.features))), "right") - 1


def _skipped(found: Pairing, steps: Ints) -> int | None:
    """The step that fits worst of those that the path squeezes onto a few rows which look nothing like it."""
    (x, y), (rows, columns) = found.spaces, found.rows.path.T
    costs, on_path = np.square(x[rows] - y[columns]).sum(axis=1), steps[columns]
    pace, unrelated = (np.ptp(rows) + 1) / (np.ptp(columns) + 1), x.var(axis=0).sum() + y.var(axis=0).sum()
    misfits = {}
    for step, first, count in zip(*np.unique(on_path, return_index=True, return_counts=True), strict=True):
        own = slice(first, first + count)
        if count < len(costs) and np.ptp(rows[own]) + 1 <= _SQUEEZED * pace * (np.ptp(columns[own]) + 1):
            elsewhere, cost = (costs.sum() - costs[own].sum()) / (len(costs) - count), costs[own].mean()
            if cost > max(_MISFIT * elsewhere, _NEARLY_ALL * unrelated):
                misfits[int(step)] = cost
    return max(misfits, key=misfits.__getitem__, default=None)


def _covered(found: Pairing) -> Ints:
    """The target's frames from which and up to which it shows the reference."""
    (x, y), path = found.spaces, found.rows.path
    usual_cost, first, last = found.cost / len(path), path[0, 0], path[-1, 0]
    before, after = held_rows(x[:first][::-1], y[0], usual_cost), held_rows(x[last + 1 :], y[-1], usual_cost)
    return found.first.edges[[first - before, last + 1 + after]]
