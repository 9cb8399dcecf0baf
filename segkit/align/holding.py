"""DTW takes as little as it can of a pose that is held at either end of a subsequence. This finds the rest of it."""

import numpy as np

from segkit.core.arrays import Floats

_ALIKE = 3  # times the usual cost of a match


def held_rows(outwards: Floats, pose: Floats, usual_cost: float) -> int:
    """How many of the rows, which lead away from an end of the path, still show that pose."""
    excess = np.square(outwards - pose).sum(axis=1) - _ALIKE * usual_cost
    return int(np.append(0, np.cumsum(excess)).argmin())
