"""What the small networks see of a recording: few, evenly scaled channels, at a frame and around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from segkit.core.arrays import Floats, Ints, principal_axes
from segkit.core.recording import Series

WIDTH = 128
"""The columns of every embedding."""


def fit_projection(many: Sequence[Series], weights: Floats, most: int) -> dict[str, np.ndarray]:
    """The principal axes of change within recordings, half whitened, so that a recording has deviation 1."""
    step = -(-sum(map(len, many)) // 4000)
    rows = np.concatenate([series.features[::step] - series.features.mean(axis=0) for series in many], dtype=float)
    rows *= weights
    rows /= (size := np.abs(rows).max() or 1)
    basis = principal_axes(rows, 4 * most) if rows.shape[1] > 4 * most else np.eye(rows.shape[1])
    _, spreads, axes = np.linalg.svd(rows @ basis, full_matrices=False)
    count = min(most, max(1, np.count_nonzero(spreads > 1e-4 * spreads[0])))
    projection = basis @ axes[:count].T / np.sqrt(spreads[:count] + 1e-30)
    return {"projection": weights[:, None] * projection / ((rows @ projection).std() * size or np.inf)}


def project(arrays: Mapping[str, np.ndarray], features: Floats) -> Floats:
    """The features on those axes, about the recording's own mean, which is mostly its person and its scene."""
    return ((features - features.mean(axis=0, dtype=float)) @ arrays["projection"]).astype(np.float32)


def around(rows: Floats, frames: Ints, offsets: Ints) -> Floats:
    """(frames, offsets, dims): the rows at those offsets from each frame, with the first and last repeated."""
    return rows[np.clip(frames[:, None] + offsets, 0, len(rows) - 1)]
