"""Playing a recording differently, to train on and to be judged on."""

import numpy as np

from segkit.core.arrays import Ints

_FASTEST = 2.0


def retimed(frames: int, rng: np.random.Generator, shortest: float = 0.6) -> Ints:
    """The frames shown when a clip is cropped to `shortest` of itself or more, and each third has its own speed."""
    span = rng.uniform(shortest, 1) * (frames - 1)
    marks = rng.uniform(0, frames - 1 - span) + span * np.arange(4) / 3
    times = np.append(0, np.cumsum(span / 3 / _FASTEST ** rng.uniform(-1, 1, 3)))
    return np.rint(np.interp(np.arange(int(times[-1]) + 1), times, marks)).astype(int)
