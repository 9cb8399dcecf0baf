"""Bringing recordings to one rate, so that a rhythm or a duration means the same in each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.recording import Recording, Series, same_dims
from segkit.core.segmentation import Segmentation

_SAME_RATE = 0.05


def rate_of(recording: Recording) -> float | None:
    """The rows of its series in a second, if that is known."""
    return recording.clock.fps / recording.series.stride if recording.clock else None


@dataclass(frozen=True, eq=False)
class Resampled:
    """A recording whose series has `factor` times as many rows."""

    recording: Recording
    factor: float

    @classmethod
    def at(cls, rate: float | None, recording: Recording) -> Resampled:
        """At that many rows a second. It stays as it is if either rate is unknown, or the two are nearly the same."""
        own = rate_of(recording)
        return cls(recording, rate / own if rate and own and abs(rate / own - 1) > _SAME_RATE else 1.0)

    @property
    def series(self) -> Series:
        """The rows, interpolated linearly."""
        if self.factor == 1:
            return self.recording.series
        features: Floats = self.recording.series.features
        places = np.arange(max(1, round(len(features) * self.factor))) / self.factor
        before = np.minimum(places.astype(np.int64), len(features) - 1)
        after, share = np.minimum(before + 1, len(features) - 1), (places - before).astype(np.float32)[:, None]
        return Series.of(features[before] * (1 - share) + features[after] * share)

    @property
    def row_edges(self) -> Ints:
        """The input's frames at which the rows start, and its length."""
        edges = self.recording.row_edges
        places = np.arange(max(1, round((len(edges) - 1) * self.factor))) / self.factor
        return np.append(np.rint(np.interp(places, np.arange(len(edges)), edges)), edges[-1]).astype(np.int64)

    def in_source_frames(self, rows: Segmentation) -> Segmentation:
        """A segmentation of these rows, carried to the input's frames. A segment of less than one frame is left out."""
        if self.factor != 1:
            length = len(self.recording.series)
            bounds: Ints = np.append(np.rint(rows.bounds[:-1] / self.factor).clip(max=length), length).astype(np.int64)
            rows = replace(rows, bounds=bounds).without_empty()
        return self.recording.in_source_frames(rows)


def slowest_rate(recordings: Sequence[Recording]) -> float | None:
    return min(filter(None, map(rate_of, recordings)), default=None)


def at_one_rate(recordings: Sequence[Recording]) -> list[Resampled]:
    """The recordings at the slowest of their rates. They must have the same number of channels."""
    same_dims([recording.series for recording in recordings])
    rate = slowest_rate(recordings)
    return [Resampled.at(rate, recording) for recording in recordings]
