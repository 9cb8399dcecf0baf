"""Matching two recordings frame by frame, and carrying labels from one to the other."""

from dataclasses import dataclass, replace

import numpy as np

from segkit.align.models import Model
from segkit.align.warping.hard import Alignment, dtw
from segkit.align.weighting import channel_weights
from segkit.core.arrays import Floats, Ints
from segkit.core.channels import in_one_order, in_order
from segkit.core.errors import InputError
from segkit.core.recording import Recording, Series, same_dims
from segkit.core.segmentation import Segmentation

_TRIAL_ROWS = 500
_CLEARLY = 0.9


@dataclass(frozen=True)
class Pairing:
    first: Recording
    second: Recording
    rows: Alignment
    """Between the rows of the two series, which may be samples of the recordings' frames."""

    @property
    def path(self) -> Ints:
        """(length, 2) matched frames, in each recording's own numbers."""
        return np.column_stack(
            [self.first.series.frames[self.rows.path[:, 0]], self.second.series.frames[self.rows.path[:, 1]]]
        )

    @property
    def mapping(self) -> Ints:
        """For every frame of the first, its frame of the second. Before and after a subsequence, the nearest end."""
        rows = self.first.series.frames[self.rows.path[0, 0] : self.rows.path[-1, 0] + 1]
        matched = np.interp(self.rows.mapping, np.arange(len(self.second.series)), self.second.series.frames)
        return np.rint(np.interp(np.arange(self.first.frames), rows, matched)).astype(np.int64)


def embedded(recording: Recording, model: Model | None) -> Recording:
    """The recording with the model's embedding for its features; without a model, as it is."""
    if model is None:
        return recording
    series = in_order(recording, model.channels).series
    return replace(recording, series=Series(model.embed(series), series.frames), channels=None)


def pair(
    first: Recording, second: Recording, band: int | None = None, subsequence: bool = False, weigh: bool = True
) -> Pairing:
    """DTW between two recordings' features. With `subsequence`, the shorter is found in the longer.

    Channels are weighed and levelled, unless `weigh` is off, as it should be for a model's embedding.
    """
    first, second = in_one_order([first, second])
    same_dims([first.series, second.series])
    x, y = first.series.features, second.series.features
    if weigh:
        x, y = _comparable(first.series, second.series, whole=not subsequence)
    if subsequence and len(x) > len(y):
        found = dtw(y, x, band, subsequence)
        return Pairing(first, second, replace(found, path=found.path[:, ::-1]))
    return Pairing(first, second, dtw(x, y, band, subsequence))


def _comparable(first: Series, second: Series, whole: bool) -> tuple[Floats, Floats]:
    """The weighed features. `whole` recordings lose the difference of their means too, if they then align better.

    That difference is the person and the scene, unless the two spend their time very differently.
    """
    centre, weights = first.features.mean(axis=0, dtype=float), channel_weights([first, second])
    x, y = (((s.features - centre) * weights).astype(np.result_type(s.features, np.float32)) for s in (first, second))
    offset, (few_x, few_y) = y.mean(axis=0), (one[:: -(-len(one) // _TRIAL_ROWS)] for one in (x, y))
    if whole and dtw(few_x, few_y - offset).cost < _CLEARLY * dtw(few_x, few_y).cost:
        y -= offset
    return x, y


def transfer(
    reference: Recording, target: Recording, band: int | None = None, subsequence: bool = False, weigh: bool = True
) -> Segmentation:
    """The target's segments: each frame takes the label of the reference's frame that it is matched with."""
    if reference.truth is None:
        raise InputError(f"{reference.name}: the reference has no labels to carry")
    labels = reference.truth.labels[pair(target, reference, band, subsequence, weigh).mapping]
    return replace(Segmentation.from_labels(labels, reference.truth.names), clock=target.clock)
