"""Removing single wild samples, such as a knock or a tracker's slip, whose squares would outweigh a whole recording."""

import numpy as np

from segkit.align.agreement import sample
from segkit.core.arrays import Floats, Ints
from segkit.core.jit import compiled

_WILD = 5  # times the excess that a few samples in every hundred have


def without_glitches(features: Floats) -> Floats:
    """A Hampel filter of three samples. The features are copied only if it changes any."""
    if len(features) < 20:
        return features
    middles = sample(np.arange(1, len(features) - 1), 1000)
    low, high = np.quantile(features[middles], [0.02, 0.98], axis=0)
    triples = np.stack([features[middles + offset] for offset in (-1, 0, 1)])
    excess = np.sort(np.abs(triples[1] - np.median(triples, axis=0)), axis=0)[-max(4, len(middles) // 50)]
    limits = np.where(high > low, np.maximum(_WILD * excess, (high - low) / 2), np.inf).astype(features.dtype)
    frames = _wild_frames(features, limits)
    if not len(frames):
        return features
    mirrored = np.pad(np.arange(len(features)), 1, mode="reflect")
    medians, cleaned = np.median([features[mirrored[frames + offset]] for offset in range(3)], axis=0), features.copy()
    cleaned[frames] = np.where(np.abs(features[frames] - medians) > limits, medians, features[frames])
    return cleaned


@compiled
def _wild_frames(features: Floats, limits: Floats) -> Ints:
    """The frames in which a sample lies beyond both of its neighbours by more than its channel's limit."""
    counts, last = np.zeros(len(features), np.int32), len(features) - 1
    for frame in range(len(features)):
        before, here, after = features[abs(frame - 1)], features[frame], features[last - abs(last - frame - 1)]
        count = 0
        for channel in range(len(limits)):
            rise, fall = here[channel] - before[channel], here[channel] - after[channel]
            count += (min(rise, fall) > limits[channel]) | (max(rise, fall) < -limits[channel])
        counts[frame] = count
    return np.flatnonzero(counts)
