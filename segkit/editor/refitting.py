"""Updating the segments that a user has not confirmed, from those that they have."""

from collections.abc import Sequence

import numpy as np

from segkit.actions.correcting import corrected
from segkit.actions.known import by_row
from segkit.core.arrays import Ints
from segkit.core.channels import in_one_order
from segkit.core.errors import InputError
from segkit.core.rates import at_one_rate
from segkit.core.recording import Recording
from segkit.core.segmentation import MISSING, UNKNOWN, Segmentation
from segkit.editor.drafts import Draft, DraftSegment, bounds_of


def refitted(recordings: Sequence[Recording], drafts: Sequence[Draft]) -> list[Draft]:
    """New segments for every recording. Confirmed segments and pinned boundaries stay exactly as they are."""
    names = sorted({segment.label for draft in drafts for segment in draft} - {UNKNOWN, MISSING})
    numbers = {name: number for number, name in enumerate(names)}
    present = [_each_frame(draft, [numbers.get(one.label, -1) for one in draft]) for draft in drafts]
    known = [
        _each_frame(draft, [numbers.get(one.label, -1) if one.confirmed else -1 for one in draft]) for draft in drafts
    ]
    many = at_one_rate(in_one_order(recordings))
    labels, sure = (
        [by_row(own, one.row_edges) for own, one in zip(each, many, strict=True)] for each in (present, known)
    )
    if max(own.max() for own in sure) < 0:
        raise InputError("Correct or confirm a segment first: a refit learns from those.")
    if len(names) < 2:
        raise InputError(f"There is nothing to tell '{names[0]}' from. Label a segment with another action.")

    labels = [np.where(given >= 0, given, own) for own, given in zip(labels, sure, strict=True)]
    found = corrected([one.series.features for one in many], labels, [own >= 0 for own in sure], len(names))
    return [
        _around_confirmed(draft, one.in_source_frames(rows), names, int(np.median(np.diff(one.row_edges))))
        for draft, one, rows in zip(drafts, many, found, strict=True)
    ]


def share_changed(before: Sequence[Draft], after: Sequence[Draft]) -> float:
    """The share of all frames whose label differs."""
    numbers: dict[str, int] = {}
    old, new = (
        np.concatenate(
            [_each_frame(draft, [numbers.setdefault(one.label, len(numbers)) for one in draft]) for draft in drafts]
        )
        for drafts in (before, after)
    )
    return float(np.mean(old != new))


def _each_frame(draft: Draft, values: Sequence[int]) -> Ints:
    return np.repeat(values, np.diff(bounds_of(draft)))


def _around_confirmed(draft: Draft, found: Segmentation, names: Sequence[str], row_frames: int) -> Draft:
    """The confirmed segments, and the found ones between them.

    A video's rows stand for several frames, so a found boundary within a row of an earlier one is that one.
    """
    confirmed = {segment.start: segment for segment in draft if segment.confirmed}
    pinned = {segment.start for segment in draft if segment.pinned}
    earlier = bounds_of(draft)
    nearest = earlier[np.searchsorted((earlier[:-1] + earlier[1:]) / 2, found.bounds)]
    bounds = np.where(np.abs(nearest - found.bounds) < row_frames, nearest, found.bounds)
    cuts = sorted({*bounds.tolist(), *pinned, *(edge for one in confirmed.values() for edge in (one.start, one.end))})

    segments, reached = [], 0
    for start, end, index in zip(cuts, cuts[1:], np.searchsorted(bounds, cuts, "right") - 1, strict=False):
        if start in confirmed:
            segments.append(confirmed[start])
        elif start >= reached:
            label = names[found.ids[index]] if found.ids[index] >= 0 else MISSING
            probability = None if found.probability is None else round(float(found.probability[index]), 3)
            segments.append(
                DraftSegment(start=start, end=end, label=label, pinned=start in pinned, probability=probability)
            )
        reached = segments[-1].end
    return segments
