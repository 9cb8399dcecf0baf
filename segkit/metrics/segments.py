"""Scores that count segments or boundaries."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from segkit.core.segmentation import BACKGROUND, Segmentation
from segkit.metrics.matching import Matched
from segkit.metrics.values import Share, percent

MAX_EDIT_FRAMES = 200_000


def edit(scope: Sequence[Matched]) -> list[Share]:
    """1 - Levenshtein distance / the longer length, between the two sequences of segment labels."""
    return [(_similarity(*(runs.ids[_kept(one, runs)] for runs in one.runs)), 1) for one in scope]


def frame_edit(scope: Sequence[Matched]) -> list[Share]:
    """The same between the sequences of frame labels. It takes quadratic time, so very long recordings have none."""
    return [(_similarity(m.truth, m.prediction) if len(m.truth) <= MAX_EDIT_FRAMES else math.nan, 1) for m in scope]


def overlap_f1(scope: Sequence[Matched], threshold: float) -> list[Share]:
    """F1 over segments: a predicted one is right if it is the first to overlap its best true one by `threshold`."""
    shares = []
    for one in scope:
        truth, prediction = one.runs
        cuts = np.union1d(truth.bounds, prediction.bounds)  # each piece is where one segment of each meets
        t, p = (np.searchsorted(runs.bounds, cuts[:-1], side="right") - 1 for runs in one.runs)
        shared = np.diff(cuts)
        overlap = shared / (np.diff(truth.bounds)[t] + np.diff(prediction.bounds)[p] - shared)
        overlap *= (truth.ids[t] == prediction.ids[p]) & _kept(one, truth)[t]
        ranked = np.lexsort((-overlap, p))
        best = ranked[np.unique(p[ranked], return_index=True)[1]]
        found = len(set(t[best[overlap[best] >= threshold]].tolist()))
        shares.append(percent(2 * found, _kept(one, truth).sum() + _kept(one, prediction).sum()))
    return shares


def boundary_f1(scope: Sequence[Matched], frames: int | None = None) -> list[Share]:
    """F1 over boundaries: each true one claims the nearest free prediction within `frames`, or 5 % of the length."""
    shares = []
    for one in scope:
        true, free = (runs.bounds[1:-1].tolist() for runs in one.runs)
        total, found = len(true) + len(free), 0
        for boundary in true:
            after = bisect_left(free, boundary)
            near = [(abs(free[i] - boundary), i) for i in (after - 1, after) if 0 <= i < len(free)]
            if near and min(near)[0] <= (frames or 0.05 * len(one.truth)):
                del free[min(near)[1]]
                found += 1
        shares.append(percent(2 * found, total))
    return shares


def _kept(one: Matched, runs: Segmentation) -> np.ndarray:
    """Which segments count: as in MS-TCN, all but those whose label is spelled `background`."""
    ignored = one.classes.index(BACKGROUND) if BACKGROUND in one.classes else -1
    return (runs.ids != ignored) & one.foreground[runs.ids]


def _similarity(a: np.ndarray, b: np.ndarray) -> float:
    return 100 * Levenshtein.normalized_similarity(a.tolist(), b.tolist())
