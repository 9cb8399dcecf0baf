"""How much each channel counts in an alignment, so that neither its unit nor its noise decides the path."""

from collections.abc import Sequence

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.recording import Series

_EQUALS = 8
_LEAST_SIGNAL = 0.1
_SAMPLED_VALUES = 1 << 22


def channel_weights(many: Sequence[Series]) -> Floats:
    """A factor for each channel. The widest few become equally wide, and those that are mostly noise count for less.

    Narrower channels keep their proportions: among an encoder's hundreds, those say which ones matter.
    """
    step = -(-sum(series.features.size for series in many) // _SAMPLED_VALUES)
    pairs = [(s.features[:-1:step].astype(float), s.features[1::step]) for s in many if len(s) > 1]
    if not pairs:
        return np.ones(many[0].features.shape[1])
    reach = np.max([np.ptp(series.features, axis=0) for series in many], axis=0).astype(float)
    unit = np.where(reach > 0, reach, np.inf)  # squares are taken of values up to 1, so that none overflows
    variance = np.mean([((np.concatenate(pair) - pair[0][0]) / unit).var(axis=0) for pair in pairs], axis=0)
    noise = np.mean([np.square((after - before) / unit).mean(axis=0) / 2 for before, after in pairs], axis=0)
    spread = np.sqrt(variance) * reach
    if not spread.any():
        return np.ones(len(spread))
    signal = np.maximum(1 - noise / np.maximum(variance, 1e-300), _LEAST_SIGNAL)
    telling = spread[(spread > 0) & (signal >= min(0.5, signal[spread > 0].max()))]
    return (spread > 0) * np.sqrt(signal) / np.maximum(spread, np.sort(telling)[-_EQUALS:][0])
