"""The score of the Time Series Segmentation Benchmark."""

import numpy as np


def covering(found: np.ndarray, truth: np.ndarray) -> float:
    """Each true segment's best intersection over union with a found one, weighted by its length, in per cent."""
    true, cut = (np.flatnonzero(np.concatenate([[True], y[1:] != y[:-1], [True]])) for y in (truth, found))
    shared = np.maximum(np.minimum(true[1:, None], cut[1:]) - np.maximum(true[:-1, None], cut[:-1]), 0)
    overlaps = shared / (np.diff(true)[:, None] + np.diff(cut) - shared)
    return float(100 * np.average(overlaps.max(axis=1), weights=np.diff(true)))
