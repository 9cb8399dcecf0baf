"""Matching two recordings frame by frame, and carrying labels from one to the other."""

from dataclasses import dataclass, replace

import numpy as np

from segkit.align.levelling import levelled
from segkit.align.models import Model
from segkit.align.warping.hard import Alignment, dtw
from segkit.core.arrays import Floats, Ints
from segkit.core.channels import in_one_order, in_order
from segkit.core.errors import InputError
from segkit.core.recording import Recording, Series, same_dims
from segkit.core.segmentation import BACKGROUND, NO_LABEL, Segmentation


@dataclass(frozen=True)
class Pairing:
    first: Recording
    second: Recording
    rows: Alignment
    """Between the rows of the two series, which may be samples of the recordings' frames."""
    covered: tuple[int, int] | None = None
    """If the second was found within the first: the rows from which and up to which the first shows it."""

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
    return _paired(first, second, band, subsequence, weigh)


def _paired(first: Recording, second: Recording, band: int | None, subsequence: bool, weigh: bool) -> Pairing:
    same_dims([first.series, second.series])
    x, y = first.series.features, second.series.features
    if weigh:
        x, y = levelled(first.series, second.series, subsequence)
    if subsequence and len(x) > len(y):
        found = dtw(y, x, band, subsequence)
        return Pairing(first, second, replace(found, path=found.path[:, ::-1]), _covered(found, y, x))
    return Pairing(first, second, dtw(x, y, band, subsequence))


def _covered(found: Alignment, short: Floats, long: Floats) -> tuple[int, int]:
    """The match, with the rows beside it that look like its ends: DTW takes as little as it can of a held pose."""
    (_, first), (_, last), usual = found.path[0], found.path[-1], found.cost / len(found.path)
    sides = ((long[:first][::-1], short[0]), (long[last + 1 :], short[-1]))
    before, after = (
        np.append(0, np.cumsum(np.square(rows - end).sum(axis=1) - 3 * usual)).argmin() for rows, end in sides
    )
    return int(first - before), int(last + 1 + after)


def transfer(
    reference: Recording, target: Recording, band: int | None = None, subsequence: bool = False, weigh: bool = True
) -> Segmentation:
    """The target's segments: each frame takes the label of the reference's frame that it is matched with.

    Around a reference that was found as a subsequence, the target is background.
    """
    if (truth := reference.truth) is None:
        raise InputError(f"{reference.name}: the reference has no labels to carry")
    reference, target = in_one_order([reference, target])
    found, names = _paired(target, reference, band, subsequence, weigh), truth.names
    labels = truth.labels[found.mapping]
    if found.covered:
        start, end = target.row_edges[list(found.covered)]
        labels[:start] = labels[end:] = names.index(BACKGROUND) if names and BACKGROUND in names else NO_LABEL
    return replace(Segmentation.from_labels(labels, names), clock=target.clock)
