"""The best path through a chain of states."""

import numpy as np

from segkit.core.arrays import Floats, Ints


def viterbi(scores: Floats, moves: Floats) -> Ints:
    """The states with the highest sum of `scores[time, state]` and `moves[from, to]`."""
    best, origins = scores[0], np.empty(scores.shape, np.int32)
    for time in range(1, len(scores)):
        options = best[:, None] + moves
        origins[time], best = options.argmax(axis=0), options.max(axis=0) + scores[time]
    path = [int(best.argmax())]
    for time in range(len(scores) - 1, 0, -1):
        path.append(origins[time, path[-1]])
    return np.array(path[::-1], np.int64)
