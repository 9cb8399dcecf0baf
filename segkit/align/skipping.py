"""Finding the steps of a reference that a target skips.

DTW must match every frame of the reference, so it gives a skipped step some frames of its neighbours. A step that
fits badly is therefore left out on trial. It stays out if those frames then fit their new
matches and look nothing like the step, or if the recordings as wholes fit far better.
"""

import numpy as np

from segkit.align.agreement import fit_metric
from segkit.align.pairs import Matching, Pairing
from segkit.align.rows import Rows, common_rows
from segkit.core.arrays import Floats, Ints
from segkit.core.recording import Recording
from segkit.core.segmentation import Segmentation

_MOST_TRIALS = 3  # in a row that fail
_LEAST_ROWS = 3
_HURRIED = 1.4
_CLOSELY = 0.5
_BETTER = 0.5  # of the misfit with the step
_UNLIKE, _EXPLAINED = 0.8, 0.75  # likenesses, as shares of that along the whole path


def paired_by_steps(target: Recording, reference: Recording, truth: Segmentation, how: Matching) -> Pairing:
    """The target matched with the reference, less those of the reference's segments that the target skips."""
    ours, theirs = common_rows([target, reference], how.model)
    steps, found = _steps_of(theirs, truth), how.pair_rows(ours, theirs)
    while True:
        own = steps[found.kept]
        trials = ((step, how.pair_rows(ours, theirs, found.kept[own != step])) for step in _suspects(found, own))
        better = next((trial for step, trial in trials if _is_skipped(found, trial, own == step)), None)
        if better is None:
            return found
        found = better


def absent_steps(found: Pairing, truth: Segmentation) -> Ints:
    """The numbers of the reference's segments that were left out of the pairing."""
    steps = _steps_of(found.second, truth)
    return np.setdiff1d(steps, steps[found.kept])


def _steps_of(rows: Rows, truth: Segmentation) -> Ints:
    return np.searchsorted(truth.bounds, rows.frames_at(np.arange(len(rows.features))), "right") - 1


def _suspects(found: Pairing, steps: Ints) -> list[int]:
    """The steps that fit worst, of those that are hurried or, if the recordings agree closely, of all."""
    path, fits = found.rows.path, {}
    overall = _likeness(*found.spaces, path)
    for step, first, count in zip(*np.unique(steps[path[:, 1]], return_index=True, return_counts=True), strict=True):
        cells = path[first : first + count]
        is_a_part = _LEAST_ROWS <= np.ptp(cells[:, 1]) + 1 <= np.ptp(path[:, 1])
        if is_a_part and (overall > _CLOSELY or _is_hurried(found, cells, overall)):
            fits[int(step)] = _likeness(*found.spaces, cells)
    return [step for step in sorted(fits, key=fits.__getitem__)[:_MOST_TRIALS] if fits[step] < overall]


def _is_hurried(found: Pairing, cells: Ints, overall: float) -> bool:
    """Whether the target has few rows for those cells. The less alike the recordings are, the fewer they must be."""
    (rows, columns), (all_rows, all_columns) = (np.ptp(part, axis=0) + 1 for part in (cells, found.rows.path))
    return bool(rows / columns < _HURRIED * overall**2 * all_rows / all_columns)


def _is_skipped(found: Pairing, trial: Pairing, in_step: np.ndarray) -> bool:
    """Whether the trial without those rows of the reference shows that the target has nothing like them."""
    with_step, without = (_likeness(*one.spaces, one.rows.path) for one in (found, trial))
    if 1 - without < _BETTER * (1 - with_step) - 1e-9:
        return True
    rows, columns = trial.rows.path.T
    path = np.column_stack([rows, np.flatnonzero(~in_step)[columns]])
    x, y = fit_metric(*found.spaces, path)[0].apply(*found.spaces)
    before = found.rows.path[in_step[found.rows.path[:, 1]]]
    after, overall = path[(before[0, 0] <= rows) & (rows <= before[-1, 0])], _likeness(x, y, path)
    is_explained = not len(after) or _likeness(x, y, after) > _EXPLAINED * overall
    return is_explained and _is_hurried(found, before, with_step) and _likeness(x, y, before) < _UNLIKE * overall**2


def _likeness(x: Floats, y: Floats, cells: Ints) -> float:
    """1 if the matched rows are equal, and 0 if they are unrelated."""
    a, b = x[cells[:, 0]], y[cells[:, 1]]
    return float(2 * np.vdot(a, b) / ((np.vdot(a, a) + np.vdot(b, b)) or 1))
