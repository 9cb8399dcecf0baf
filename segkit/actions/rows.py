"""Pooling frames into rows, and the operations on neighbouring rows that the rest of the model shares."""

import numpy as np

from segkit.core.arrays import Floats, Ints, row_blocks
from segkit.core.pooling import run_means

_ORDINARY = 0.8
_STARK = 10.0  # times the usual squared change
_LONG_ROW = 8  # frames; a shorter row hides no action


def row_edges(signal: Floats, frames_per_row: float, jump: float) -> Ints:
    """The frames at which rows start, and the recording's length.

    Edges are evenly spaced, except that one moves up to half a row to a clear step, so that no row mixes two actions.

    Args:
        signal: Frames x channels.
        frames_per_row: The mean length of a row.
        jump: How many times the usual squared change across an edge counts as a clear step.
    """
    rows = min(len(signal), max(1, round(len(signal) / frames_per_row)))
    length = len(signal) / rows
    edges = np.rint(np.arange(rows + 1) * length).astype(np.int64)
    if rows < 3 or rows == len(signal):
        return edges
    # Window i holds the places to which edge i may move. A step in it shows against the windows on either side.
    limits = np.concatenate([[0], np.ceil((np.arange(rows) + 0.5) * length - 0.5).astype(np.int64), [len(signal)]])
    edges[1:-1] = edges[1:-1].clip(limits[1:-2], limits[2:-1] - 1)
    changes = squared_norms(np.diff(run_means(signal, limits), axis=0))
    heights = changes[:-1] + changes[1:]
    clear = 1 + np.flatnonzero(heights > jump * np.median(heights))
    reach = int(np.ceil(length))
    offsets = np.arange(-reach, reach + 1)
    for block in row_blocks(len(clear), 4 * len(offsets) * signal.shape[1]):
        chosen = clear[block]
        places = edges[chosen, None] + offsets
        frames = signal[places.clip(0, len(signal) - 1)]
        gains = cut_gains(frames)
        gains[(places[:, 1:] < limits[chosen, None]) | (places[:, 1:] >= limits[chosen + 1, None])] = -1
        edges[chosen] = places[:, 1] + gains.argmax(axis=1)
    # An action that is far shorter than a row has two steps in one window. The edge next to it takes the second.
    stark = 1 + np.flatnonzero(heights > _STARK * np.median(heights)) if length >= _LONG_ROW else clear[:0]
    for edge in np.unique(np.concatenate([stark - 1, stark + 1]).clip(1, rows - 1)):
        frames = signal[edges[edge - 1] : edges[edge + 1]]
        gains, noise = cut_gains(frames[None])[0], np.median(squared_norms(np.diff(frames, axis=0)))
        if gains.max() > 2 * max(noise / len(frames), gains[edges[edge] - edges[edge - 1] - 1]):
            edges[edge] = edges[edge - 1] + 1 + gains.argmax()
    return edges


def cut_gains(stretches: Floats) -> Floats:
    """For stretches x frames x channels, the squared error per frame that a cut after each frame but the last saves."""
    running = np.cumsum(stretches - stretches.mean(axis=1, keepdims=True), axis=1)[:, :-1]
    before = np.arange(1, stretches.shape[1])
    return np.einsum("ijk,ijk->ij", running, running) / (before * before[::-1])


def even_means(values: Floats, rows: int) -> Floats:
    """The means of `rows` exactly equal stretches; a sample that an edge passes through is shared between two.

    Stretches of whole samples would differ in length, and turn a steady rhythm into a slow beat.
    """
    edges = np.linspace(0, len(values), rows + 1)
    samples = np.minimum(edges.astype(np.int64), len(values) - 1)
    starts, places = np.unique(samples, return_inverse=True)
    sums = np.add.reduceat(values, starts, axis=0, dtype=np.uint32 if values.dtype == np.uint8 else None)
    before = np.cumsum(sums, axis=0, dtype=np.float64) - sums
    totals = before[places] + (edges - samples)[:, None] * values[samples]
    return (np.diff(totals, axis=0) * (rows / len(values))).astype(np.float32)


def moving_mean(rows: Floats, width: int) -> Floats:
    """The mean of the `width` rows around each row, mirrored at the ends."""
    if width <= 1:
        return rows
    padded = np.pad(rows, ((width // 2, (width - 1) // 2), (0, 0)), mode="symmetric")
    return sum((padded[i : i + len(rows)] for i in range(1, width)), padded[: len(rows)]) / width


def lag_differences(rows: Floats, lag: int, width: int = 1) -> Floats:
    """Differences of means of `width` rows that are `lag` rows apart, scaled to the variance of one such mean."""
    lag = min(lag, len(rows) - 1)
    means = moving_mean(rows, width)
    return (means[lag:] - means[: len(means) - lag]) * 0.5**0.5


def as_noise(differences: Floats) -> Floats:
    """Lag differences, with the longest fifth cut back: those span a change of action, and are not its noise."""
    lengths = squared_norms(differences).astype(np.float64) + 1e-30
    factors = np.sqrt(np.minimum(1, np.quantile(lengths, _ORDINARY) / lengths))
    return differences * factors.astype(differences.dtype)[:, None]


def squared_norms(rows: Floats) -> Floats:
    """Each row's squared length."""
    return np.einsum("ij,ij->i", rows, rows)


def tiles(rows: int, length: int) -> list[slice]:
    """Slices of about that length that cover the rows."""
    count = max(1, round(rows / length))
    return [slice(rows * i // count, rows * (i + 1) // count) for i in range(count)]


def spread_out(count: int, most: int) -> Ints:
    """The indices of up to `most` of `count` items, evenly spaced."""
    chosen = min(count, most)
    return ((np.arange(chosen) + 0.5) * count / chosen).astype(np.int64)
