"""DTW takes as little as it can of a pose that is held at either end of a subsequence. This finds the rest of it."""

import numpy as np

from segkit.core.arrays import Floats, Ints

_ALIKE = 3  # times the usual cost of a match


def with_held_ends(x: Floats, y: Floats, path: Ints, usual_cost: float) -> Ints:
    """The path of a y that lies within x, extended over the rows of x beside it that still show y's ends."""
    first, last = path[0, 0], path[-1, 0]
    before = np.arange(first - held_rows(x[:first][::-1], y[0], usual_cost), first)
    after = np.arange(last + 1, last + 1 + held_rows(x[last + 1 :], y[-1], usual_cost))
    columns = np.concatenate([np.zeros_like(before), path[:, 1], np.full_like(after, len(y) - 1)])
    return np.column_stack([np.concatenate([before, path[:, 0], after]), columns])


def held_rows(outwards: Floats, pose: Floats, usual_cost: float) -> int:
    """How many of the rows, which lead away from an end of the path, still show that pose."""
    excess = np.square(outwards - pose).sum(axis=1) - _ALIKE * usual_cost
    return int(np.append(0, np.cumsum(excess)).argmin())
