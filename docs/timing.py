"""Draws the picture of `align.timing`, from made-up takes of one movement, at the path that it is given."""

import sys

import numpy as np
from scipy.ndimage import gaussian_filter1d

from segkit import Clock, Recording, Series, align

PHASES, RATE = ["reach", "grip", "lift", "pour", "put down"], 30
SECONDS = {
    "teacher": [1.2, 0.8, 1.0, 2.0, 1.4],
    "slow to grip": [1.2, 1.7, 1.0, 2.1, 1.4],
    "hasty": [0.9, 0.6, 0.8, 1.2, 1.2],
    "catches up": [1.7, 1.0, 1.0, 1.5, 1.1],
}
rng = np.random.default_rng(0)
movement = gaussian_filter1d(rng.standard_normal((1000, 12)), 25, axis=0) * 10


def take(name: str) -> Recording:
    ends = np.cumsum([0, *SECONDS[name]])
    shown = np.interp(np.arange(0, ends[-1], 1 / RATE), ends, np.linspace(0, 999, len(ends))).astype(int)
    return Recording(name, Series.of(movement[shown] + rng.normal(0, 0.05, (len(shown), 12))), clock=Clock(RATE))


teacher, *others = map(take, SECONDS)
labels = np.repeat(PHASES, np.rint(np.multiply(SECONDS["teacher"], RATE)).astype(int))
align.timing(teacher, others, labels).save(sys.argv[1])
