"""Plain DTW, in memory far below the size of the cost matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segkit.align.warping.band import STRIP, columns, refuse_oversize
from segkit.core.arrays import Floats, Ints, as_features, row_blocks
from segkit.core.errors import InputError, UsageError
from segkit.core.jit import compiled

MOST_CELLS = 4e10
_MOVES_BYTES = 1 << 27


@dataclass(frozen=True)
class Alignment:
    cost: float
    """The summed squared distance along the path."""
    path: Ints
    """(length, 2) pairs of a frame of x and a frame of y."""

    @property
    def mapping(self) -> Floats:
        """For each frame of x on the path, the mean of the frames of y that it is matched with."""
        rows = self.path[:, 0] - self.path[0, 0]
        return np.bincount(rows, self.path[:, 1]) / np.bincount(rows)


def dtw(x: ArrayLike, y: ArrayLike, band: int | None = None, subsequence: bool = False) -> Alignment:
    """The cheapest monotonic matching of (n, d) frames with (m, d) frames.

    Args:
        x: The first frames.
        y: The second. Channels are taken as they are.
        band: The frames by which the path may leave the diagonal.
        subsequence: Whether x is matched only with the stretch of y that fits it best.

    Returns:
        The exact `cost`, and the `path`.

    >>> found = dtw([0, 1, 2], [0, 1, 1, 3])
    >>> found.cost, found.path.tolist()
    (1.0, [[0, 0], [1, 1], [1, 2], [2, 3]])
    """
    first, second = as_features(_host(x), "x"), as_features(_host(y), "y")
    if first.shape[1] != second.shape[1]:
        raise InputError(f"x has {first.shape[1]} dimensions and y has {second.shape[1]}; they must be equal")
    if subsequence and band is not None:
        raise UsageError("a band follows the diagonal, which a subsequence does not: pass only one of the two")
    path = path_within(first, second, *columns(len(first), len(second), band), open_ends=subsequence)
    return along(first, second, path)


def path_within(x: Floats, y: Floats, lows: Ints, highs: Ints, open_ends: bool = False) -> Ints:
    """The cheapest path on which row i keeps to the columns from `lows[i]` up to `highs[i]`."""
    refuse_oversize(len(x), len(y), float((highs - lows).sum()), MOST_CELLS)
    centre = x[len(x) // 2].astype(np.float64)  # so that the product below cancels no large terms
    left, right = _lifted(np.ascontiguousarray(x), centre, 0), _lifted(np.ascontiguousarray(y), centre, 1)
    is_narrow = (highs - lows).max() < 8192  # taller products are faster while they fit in the cache
    return best_path(
        lambda rows, cols: left[rows] @ right[cols].T, lows, highs, open_ends, STRIP * (4 if is_narrow else 1)
    )


def along(x: Floats, y: Floats, path: Ints) -> Alignment:
    """A path with its cost, which is summed from the frames' differences to be exact."""
    cost = 0.0
    for part in row_blocks(len(path), x.shape[1]):
        differences = np.subtract(x[path[part, 0]], y[path[part, 1]], dtype=float)
        cost += float(np.vdot(differences, differences))
    return Alignment(cost, path)


def best_path(
    costs: Callable[[slice, slice], Floats], lows: Ints, highs: Ints, open_ends: bool = False, strip: int = STRIP
) -> Ints:
    """The cheapest path through the allowed cells, asking for `costs` a strip at a time.

    With `open_ends`, it may start and end in any column.
    If the moves of all cells do not fit, totals are kept at intervals, and each stretch is redone on the way back.
    """
    n, m, width = len(lows), int(highs[-1]), int((highs - lows).max())
    stretch = max(1, _MOVES_BYTES // width // strip) * strip
    moves = np.empty((min(stretch, n), width), np.uint8)

    def advance(start: int, totals: Floats, limit: int) -> None:
        for top in range(start, min(start + stretch, n), strip):
            rows = slice(top, min(top + strip, n))
            ends = np.minimum(highs[rows], limit)
            block = np.ascontiguousarray(costs(rows, slice(lows[top], ends[-1])), np.float64)
            _advance(block, lows[rows], ends, totals, moves[top - start :])

    totals = np.full(m + 1, np.inf)  # the row of R above the next, from column -1
    totals[lows[0] : highs[0] + 1 if open_ends else 1] = 0
    kept = {}
    for start in range(0, n, stretch):
        kept[start] = totals[lows[start] : highs[start] + 1].copy()
        advance(start, totals, m)
    if not np.isfinite(totals[-1]):
        raise InputError("no path has a finite cost. Scale the features down")
    column, pieces = int(lows[-1] + totals[lows[-1] + 1 :].argmin()) if open_ends else m - 1, []
    for start, saved in reversed(kept.items()):
        if start + stretch < n:
            totals[:] = np.inf
            totals[lows[start] : highs[start] + 1] = saved
            advance(start, totals, column + 1)
        piece, column = _retrace(moves, lows[start : start + stretch], column)
        pieces.append(piece + np.array([start, 0]))
    return np.concatenate(pieces)[::-1].copy()


def _host(series: ArrayLike) -> ArrayLike:
    return series.detach().cpu().double().numpy() if hasattr(series, "detach") else series


@compiled
def _lifted(rows: Floats, centre: Floats, side: int) -> Floats:
    """Rows with two more columns, such that the products of the two sides' rows are squared distances."""
    lifted, scale = np.empty((len(rows), len(centre) + 2)), -2.0 if side else 1.0
    for row in range(len(rows)):
        square = 0.0
        for d in range(len(centre)):
            centred = rows[row, d] - centre[d]
            lifted[row, d + 2], square = scale * centred, square + centred * centred
        lifted[row, side], lifted[row, 1 - side] = square, 1
    return lifted


@compiled
def _least(a: float, b: float) -> float:
    return a if a < b else b


@compiled
def _advance(block: Floats, lows: Ints, highs: Ints, totals: Floats, moves: np.ndarray) -> None:
    """Take `totals` down through the block's rows. A move is 0 from the diagonal, 1 from above, else the left."""
    entering = np.empty(block.shape[1])
    for row in range(len(lows)):
        low, count = lows[row], highs[row] - lows[row]
        cost, chosen = block[row, low - lows[0] :], moves[row]
        diagonal, above = totals[low:], totals[low + 1 :]
        for j in range(count):  # the better of the two predecessors in the row above
            entering[j] = _least(diagonal[j], above[j])
            chosen[j] = diagonal[j] > above[j]
        total = np.inf
        for half in range(count // 2):  # the only sequential loop; taking two cells a step halves its chain
            p, q = np.uint64(2 * half), np.uint64(2 * half + 1)
            here, there, enter_here, enter_there = cost[p], cost[q], entering[p], entering[q]
            above[p] = _least(total, enter_here) + here
            above[q] = total = _least(total + (here + there), _least(enter_here + here, enter_there) + there)
        if count % 2:
            above[count - 1] = _least(total, entering[count - 1]) + cost[count - 1]
        totals[low] = np.inf
        for j in range(count):  # `diagonal` now holds this row, so it is the left neighbour
            chosen[j] |= np.uint8(diagonal[j] < entering[j]) << np.uint8(1)


@compiled
def _retrace(moves: np.ndarray, lows: Ints, column: int) -> tuple[Ints, int]:
    """The path back from the last row's `column`, and the column at which it leaves the first row."""
    path, count, row = np.empty((len(lows) + column - lows[0] + 1, 2), np.int64), 0, len(lows) - 1
    while row >= 0:
        path[count, 0], path[count, 1] = row, column
        move = moves[row, column - lows[row]]
        count, row, column = count + 1, row - (move < 2), column - (move != 1)
    return path[:count], column
