"""From a recording's raw columns to channels that have one order and one scale, and no wild samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints, principal_axes, row_blocks

_SAMPLE = 2048


@dataclass(frozen=True, eq=False)
class Channels:
    """The transform from a recording's columns to its signal.

    Attributes:
        order: The columns, sorted by their values, so that their order in the file does not matter.
        centre: Each column's median.
        scale: One over each column's standard deviation, and 0 for a constant column.
        wild: How far a scaled sample may lie beyond both of its neighbours before it counts as a glitch.
        axes: The leading principal axes, on which movement is measured.
    """

    order: Ints
    centre: Floats
    scale: Floats
    wild: Floats
    axes: Floats

    @classmethod
    def fit(cls, many: Sequence[Floats], settings: Settings) -> Channels:
        """Estimate the transform from a sample of the frames of all recordings."""
        before, frames, after = _sample_with_neighbours(many)
        centre = np.median(frames, axis=0)
        # Rare events that the sample missed count too. Dividing by the range first keeps squares from overflowing.
        reach = np.max([np.maximum(one.max(axis=0) - centre, centre - one.min(axis=0)) for one in many], axis=0)
        precision = np.finfo(centre.dtype)
        varies = reach > np.maximum(4 * precision.eps * np.abs(centre), 1e4 * precision.tiny)
        reach = np.where(varies, reach, 1)
        before, frames, after = ((part - centre) / reach * varies for part in (before, frames, after))

        excess = np.abs(frames - _median_of_three(before, frames, after))
        rare = min(max(3, len(excess) // 100), len(excess) - 1)
        wild = settings.wild * np.partition(excess, -rare - 1, axis=0)[-rare - 1]
        frames = _without_glitches(before, frames, after, wild)
        spread = frames.std(axis=0)
        spread = np.where(spread > 0, spread, 1)
        frames = (frames - frames.mean(axis=0)) / spread

        trend = (frames * np.linspace(-1, 1, len(frames))[:, None]).sum(axis=0)
        order = np.lexsort((frames[0], trend))
        scale = (varies / reach / spread).astype(centre.dtype)
        axes = _movement_axes(frames[:, order].astype(np.float32), settings)
        return cls(order, centre[order], scale[order], np.maximum(wild / spread, 1)[order].astype(np.float32), axes)

    def apply(self, features: Floats) -> Floats:
        """The (frames, channels) float32 signal of a recording's features."""
        signal, last = np.empty(features.shape, np.float32), len(features) - 1
        for block in row_blocks(len(features), 16 * len(self.order)):
            # The frames on either side of the block, mirrored at the recording's ends.
            before = min(abs(block.start - 1), last)
            after = block.stop if block.stop <= last else max(last - 1, 0)
            padded = np.vstack([features[before], features[block], features[after]]).take(self.order, axis=1)
            scaled = ((padded - self.centre) * self.scale).astype(np.float32, copy=False)
            signal[block] = _without_glitches(scaled[:-2], scaled[1:-1], scaled[2:], self.wild)
        return signal


def _sample_with_neighbours(many: Sequence[Floats]) -> list[Floats]:
    """Frames from all over the recordings, in order, between the frames just before and just after them."""
    rng, each = np.random.default_rng(0), max(16, _SAMPLE // len(many))
    parts = []
    for features in many:
        count = min(len(features), each)
        chosen = ((np.arange(count) + rng.random(count)) * len(features) / count).astype(np.int64)
        mirrored = np.pad(np.arange(len(features)), 1, mode="reflect")
        parts.append([features[mirrored[chosen + offset]] for offset in range(3)])
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def _median_of_three(before: Floats, here: Floats, after: Floats) -> Floats:
    return np.minimum(np.maximum(here, np.minimum(before, after)), np.maximum(before, after))


def _without_glitches(before: Floats, here: Floats, after: Floats, wild: Floats) -> Floats:
    """A Hampel filter of three samples: one that is further than `wild` from their median is replaced by it."""
    median = _median_of_three(before, here, after)
    return np.where(np.abs(here - median) > wild, median, here)


def _movement_axes(frames: Floats, settings: Settings) -> Floats:
    """The channels themselves if they are few; else principal axes, each signed to give a positive skew."""
    channels = frames.shape[1]
    if channels <= settings.kernel_components:
        return np.eye(channels, dtype=np.float32)
    span = principal_axes(frames, 2 * settings.components) if channels > 4 * settings.components else None
    reduced = frames if span is None else frames @ span
    axes = np.linalg.eigh(reduced.T @ reduced)[1][:, ::-1][:, : settings.components]
    components = reduced @ axes
    axes = axes * np.where((np.square(components) * components).sum(axis=0) < 0, -1, 1).astype(np.float32)
    return axes if span is None else span @ axes
