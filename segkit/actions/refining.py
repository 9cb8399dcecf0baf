"""Moving boundaries from the edges of rows to the exact frame."""

import numpy as np

from segkit.core.arrays import Floats, Ints, row_blocks

_CORE_FRAMES = 64
_PASSES = 4


def refine(signal: Floats, bounds: Ints, reach: int, shortest: int = 1) -> Ints:
    """Each boundary, moved to the nearby frame at which the two segments' channels fit the frames best.

    Each side is a Gaussian with a mean and a variance for each channel, so a channel that is flat on both sides and
    jumps between them, as at a cut in a video, decides alone.

    Args:
        signal: Frames x channels.
        bounds: The edges of the segments, in frames.
        reach: The furthest move in each of a few passes.
        shortest: The fewest frames that a segment is left with.
    """
    movable = np.ones(len(bounds) - 2, bool)
    for _ in range(_PASSES):
        bounds, before = _moved(signal, bounds, reach, shortest, movable), bounds
        # A segment of a row or two has a diluted mean until its boundaries are about right, so those move again.
        is_short = np.diff(bounds) <= 2 * reach
        movable = (is_short[:-1] | is_short[1:]) & (bounds != before).any()
        if not movable.any():
            break
    return bounds


def _moved(signal: Floats, bounds: Ints, reach: int, shortest: int, movable: np.ndarray) -> Ints:
    slack = np.maximum(np.diff(bounds) - shortest, 0) // 2
    back, forth = np.minimum(reach, slack[:-1]) * movable, np.minimum(reach, slack[1:]) * movable
    core_starts = bounds[:-1] + np.append(0, np.minimum(forth, np.diff(bounds)[1:] // 3))
    core_ends = bounds[1:] - np.append(np.minimum(back, np.diff(bounds)[:-1] // 3), 0)
    moves, places, refined = np.arange(-reach, reach + 1), (np.arange(_CORE_FRAMES) + 0.5) / _CORE_FRAMES, bounds.copy()
    for block in row_blocks(len(bounds) - 2, signal.shape[1] * (len(moves) + _CORE_FRAMES)):
        sides = slice(block.start, block.stop + 1)
        cores = signal[(core_starts[sides, None] + (core_ends - core_starts)[sides, None] * places).astype(np.int64)]
        means, variances = cores.mean(axis=1, keepdims=True), cores.var(axis=1, keepdims=True)
        # A variance from a short segment is unsure, so each side borrows some of the other's.
        shared = (variances[:-1] + variances[1:]) / 4 + np.float32(1e-3)
        here = bounds[1:-1][block]
        frames = signal[(here[:, None] + moves[:-1]).clip(0, len(signal) - 1)]
        before, after = (
            (np.square(frames - means[side]) / (variances[side] + shared) + np.log(variances[side] + shared)).sum(
                axis=2
            )
            for side in (slice(None, -1), slice(1, None))
        )
        fit = np.pad(np.cumsum(after - before, axis=1, dtype=np.float64), ((0, 0), (1, 0))) - 1e-3 * np.abs(moves)
        fit[(moves < -back[block, None]) | (moves > forth[block, None])] = -np.inf
        refined[1:-1][block] = here + moves[fit.argmax(axis=1)]
    return refined
