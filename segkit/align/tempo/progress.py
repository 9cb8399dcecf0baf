"""Progress through an action, from 0 to 1: a first estimate by DTW, and a monotonic one from a network's guesses."""

from collections.abc import Sequence

import numpy as np

from segkit.align.warping.hard import dtw
from segkit.core.arrays import Floats

STAGES = (np.arange(48) + 0.5) / 48
"""The values of progress that the network chooses among."""


def clock(frames: int) -> Floats:
    return (np.arange(frames) + 0.5) / frames


def by_consensus(many: Sequence[Floats]) -> list[Floats]:
    """Starting from the clock, each recording is aligned with the average of the others, several times over."""
    found = [clock(len(rows)) for rows in many]
    centred = [rows - rows.mean(axis=0) for rows in many]
    many = [
        np.column_stack([c / (np.sqrt(c.var(axis=0).sum()) or 1), t / 2]) for c, t in zip(centred, found, strict=True)
    ]
    for _ in range(6 if len(many) > 1 else 0):
        near = [np.exp(-0.5 * np.square((one[:, None] - STAGES) * len(STAGES))) for one in found]
        near = [weights / (weights.sum(axis=0) + 1e-3) for weights in near]
        sums = np.array([weights.T @ rows for weights, rows in zip(near, many, strict=True)])
        counts = np.array([weights.sum(axis=0) for weights in near])[..., None]
        others = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts + 1e-3)
        matches = (dtw(rows, template).mapping for rows, template in zip(many, others, strict=True))
        found = evened([0.97 * (stages + 0.5) / len(STAGES) + 0.03 * clock(len(stages)) for stages in matches])
    return found


def evened(many: Sequence[Floats]) -> list[Floats]:
    """Rescaled so that on average progress keeps pace with time. Otherwise estimates drift into a few stages."""
    marks = np.linspace(0, 1, 33)
    usual = np.mean([np.interp(marks, one, clock(len(one))) for one in many], axis=0)
    return [np.interp(one, marks, usual) for one in many]


def monotonic(log_guesses: Floats, slack: float) -> Floats:
    """Each frame's expected progress, given all frames' guesses and that progress never falls.

    A recording may start late or end early by about `slack`. Neighbouring frames repeat each other's evidence, so a
    recording counts as at most 32 independent guesses.
    """
    frames, count = log_guesses.shape
    evidence = np.exp(min(0.5, 32 / frames) * log_guesses.astype(np.float64)) + 1e-12
    ahead, pace = np.arange(count) - np.arange(count)[:, None], count / frames
    moves = np.where(ahead >= 0, (pace / (1 + pace)) ** np.abs(ahead), 0)
    before, after = np.empty_like(evidence), np.empty_like(evidence)
    past, future = np.exp(-STAGES / slack), np.exp(-STAGES[::-1] / slack)
    for t in range(frames):
        before[t], after[-1 - t] = past * evidence[t], future
        past, future = before[t] @ moves, moves @ (future * evidence[-1 - t])
        past, future = past / past.sum(), future / future.sum()
    joint = before * after + 1e-300
    return joint @ STAGES / joint.sum(axis=1)
