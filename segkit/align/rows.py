"""Recordings brought to one rate for aligning, and the way back from their rows to their frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segkit.align.glitches import without_glitches
from segkit.align.models import Model
from segkit.core.arrays import Floats, Ints
from segkit.core.channels import in_one_order, in_order
from segkit.core.errors import InputError
from segkit.core.rates import Resampled, rate_of
from segkit.core.recording import Recording, Series

_MOST_SHOWINGS = 8  # of one frame. Longer runs of equal frames are a pause
_SAME_RATE = 0.05


@dataclass(frozen=True, eq=False)
class Rows:
    """What is aligned of a recording.

    Attributes:
        recording: As it was read.
        features: (rows, dims), at the common rate.
        edges: Row i stands for the recording's frames from edge i up to edge i + 1.
        rate: Rows a second, if that is known.
        model: The model that embeds the features, if there is one.
    """

    recording: Recording
    features: Floats
    edges: Ints
    rate: float | None
    model: Model | None

    @cached_property
    def aligned(self) -> Floats:
        """What the path is found on: the model's embedding, or else the features."""
        return self.model.embed(Series(self.features, self.edges[:-1])) if self.model else self.features

    @property
    def judged(self) -> Floats:
        """What `match` is measured on. An embedding of progress would match anything, and bare pixels nothing."""
        return self.aligned if self.model and self.model.kind == "pixels" else self.features

    def frames_at(self, rows: Floats | Ints) -> Ints:
        """The frame in the middle of each of those rows, which may be fractions."""
        middles = np.interp(rows + 0.5, np.arange(len(self.edges)), self.edges)
        return np.rint(middles - 0.5).clip(0, self.edges[-1] - 1).astype(np.int64)

    def rows_at(self, frames: Ints) -> Floats:
        """The inverse of `frames_at`."""
        return np.interp(frames + 0.5, self.edges, np.arange(len(self.edges))) - 0.5


def common_rows(recordings: Sequence[Recording], model: Model | None) -> list[Rows]:
    """The recordings without repeated frames, at the model's rate or else the slowest of their own."""
    ordered = in_one_order([in_order(one, model.channels if model else None) for one in recordings])
    for other in ordered[1:]:
        if (dims := other.series.features.shape[1]) != (own := ordered[0].series.features.shape[1]):
            raise InputError(f"{ordered[0].name} has {own} dimensions and {other.name} has {dims}; they must be equal")
    showings = [_showings(one.series.features) for one in ordered]
    rates = [rate and rate / count for rate, count in zip(map(rate_of, ordered), showings, strict=True)]
    common = (model.rate if model else None) or min(filter(None, rates), default=None)
    found = []
    for recording, count, rate in zip(ordered, showings, rates, strict=True):
        factor = common / rate if common and rate and abs(common / rate - 1) > _SAME_RATE else 1.0
        resampled = Resampled(recording, factor / count)
        features = resampled.series.features
        if not (model and model.kind == "pixels"):
            features = without_glitches(features.astype(np.result_type(features, np.float32), copy=False))
        found.append(Rows(recording, features, resampled.row_edges, common, model))
    return found


def _showings(features: Floats) -> int:
    """How many times each frame is repeated, in a recording that was saved at a multiple of its own rate."""
    runs = np.diff(np.flatnonzero((features[1:4000] != features[:-1][:3999]).any(axis=1)))
    usual = int(np.median(runs)) if len(runs) >= _MOST_SHOWINGS else 1
    return usual if 1 < usual <= _MOST_SHOWINGS and np.mean(runs == usual) > 0.8 else 1
