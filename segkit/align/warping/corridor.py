"""Paths through long recordings in near-linear time, by searching only around a path found at a lower resolution."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.jit import compiled

_START, _DIAGONAL, _ABOVE, _LEFT = range(4)


@dataclass(frozen=True)
class Corridor:
    """The cells that a path may use: row `top + i` has the columns from `lows[i]` up to `highs[i]`."""

    lows: Ints
    highs: Ints
    top: int = 0

    @classmethod
    def around(cls, path: Ints, radius: int, n: int, m: int) -> Corridor:
        """The cells of an n x m matrix that are within `radius` rows and columns of a path."""
        rows = np.arange(max(0, path[0, 0] - radius), min(n, path[-1, 0] + radius + 1))
        first = np.searchsorted(path[:, 0], rows - radius).clip(max=len(path) - 1)
        last = (np.searchsorted(path[:, 0], rows + radius, "right") - 1).clip(min=0)
        return cls(np.maximum(path[first, 1] - radius, 0), np.minimum(path[last, 1] + radius + 1, m), int(rows[0]))


def shared_stretch(x: Floats, y: Floats, corridor: Corridor, worth: float, bend: float) -> Ints:
    """The path, with both ends free in both recordings, that gains most (Smith and Waterman, 1981).

    Each frame that it covers, of either recording, gains `worth` less the squared distance to its match.
    A step off the diagonal costs `bend`.
    """
    rows = x[corridor.top : corridor.top + len(corridor.lows)]
    path = _best_local(rows, y, corridor.lows, corridor.highs, worth, bend) + np.array([corridor.top, 0])
    for _ in range(2):  # where one recording ends, the other's next frames are near it too, but only the best is kept
        held = path[: max(np.count_nonzero(path[:, side] == path[0, side]) for side in (0, 1))]
        path = path[np.square(x[held[:, 0]] - y[held[:, 1]]).sum(axis=1).argmin() :][::-1]
    return path


@compiled
def _best_local(x: Floats, y: Floats, lows: Ints, highs: Ints, worth: float, bend: float) -> Ints:
    moves = np.empty((len(x), (highs - lows).max()), np.uint8)
    last, now = np.zeros(len(y) + 1), np.zeros(len(y) + 1)  # the gains of two rows, from column -1
    best, row, column = -np.inf, 0, 0
    for i in range(len(x)):
        now[lows[i]] = 0
        for j in range(lows[i], highs[i]):
            distance = x.dtype.type(0)
            for channel in range(x.shape[1]):
                distance += (x[i, channel] - y[j, channel]) ** 2
            gain = worth - float(distance)
            total, move = max(last[j], 0) + 2 * gain, _DIAGONAL if last[j] > 0 else _START
            if last[j + 1] > 0 and last[j + 1] + gain - bend > total:
                total, move = last[j + 1] + gain - bend, _ABOVE
            if now[j] > 0 and now[j] + gain - bend > total:
                total, move = now[j] + gain - bend, _LEFT
            now[j + 1], moves[i, j - lows[i]] = total, move
            if total > best:
                best, row, column = total, i, j
        last, now = now, last

    path, count, move = np.empty((len(x) + len(y), 2), np.int64), 0, _DIAGONAL
    while move != _START:
        path[count, 0], path[count, 1], move = row, column, moves[row, column - lows[row]]
        count, row, column = count + 1, row - (move != _LEFT), column - (move != _ABOVE)
    return path[:count][::-1]
