"""Carrying a user's corrections over to the rest of a segmentation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.actions.chain import Chain
from segkit.actions.classifier import Context
from segkit.actions.description import Described
from segkit.actions.guided import observed_with, regressed, untrained
from segkit.actions.known import by_row, constraints, kept_exactly, typical_duration
from segkit.actions.refining import refine
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True)
class Trust:
    """How far labels that nobody confirmed are believed.

    Attributes:
        segments: All such frames of one label count in training for this many segments, however many they are,
            times the root of the confirmed segments. So one correction can outweigh a mistake that recurs often.
        weight: The most that one such frame counts for, against a confirmed one.
        inertia: What is added to the probability of the label that a frame has now.
        change: The price of a boundary, as a share of a typical segment's frames.
        ridge: The regression's penalty, against that for labels which are all sure.
    """

    segments: float = 0.2
    weight: float = 0.3
    inertia: float = 0.35
    change: float = 0.008
    ridge: float = 1.0


def corrected(
    many: Sequence[Floats],
    labels: Sequence[Ints],
    confirmed: Sequence[np.ndarray],
    k: int,
    trust: Trust | None = None,
) -> list[Segmentation]:
    """Label the frames that are not confirmed anew.

    A classifier learns mostly from the confirmed frames, and a little from the present labels of the others. So an
    action that nobody has looked at survives, and one correction moves only what resembles it.

    Args:
        many: Frames x dims features for each recording.
        labels: For each recording, each frame's present label from 0 to K - 1, or -1 if it has none.
        confirmed: For each recording, whether each frame's label is confirmed. Those are kept.
        k: The number of labels.
        trust: The constants.

    Returns:
        The segments of each recording, with their probabilities.
    """
    trust, settings = trust or Trust(), replace(Settings(), balance=0.0)
    known = [np.where(is_sure, own, -1) for own, is_sure in zip(labels, confirmed, strict=True)]
    lengths = np.concatenate([np.diff(one.bounds)[one.ids >= 0] for one in map(Segmentation.from_labels, known)])
    frames = min(typical_duration(labels), max(2.0, lengths.mean()))
    observer, signals, described = observed_with(many, labels, k, frames, settings)
    frames_per_row = observer.description.pooling.frames_per_row
    duration = frames / frames_per_row

    context = Context.fit([one.rows for one in described], settings.context * duration)
    points = np.concatenate([context.apply(one.rows) for one in described])
    present, sure = (
        np.concatenate([by_row(own, one.edges) for own, one in zip(each, described, strict=True)])
        for each in (labels, known)
    )
    targets = (np.where(sure >= 0, sure, present)[:, None] == np.arange(k)).astype(np.float32)
    unsure_rows = np.maximum(targets[sure < 0].sum(axis=0), 1)
    unsure_weight = trust.segments * np.sqrt(len(lengths)) * duration / unsure_rows
    weights = np.where(sure >= 0, 1, targets @ np.minimum(trust.weight, unsure_weight))
    chain = Chain.plain(k, trust.change * duration)
    draft, ridge = untrained(context, points, sure >= 0, chain, duration, settings)
    classifier = regressed(draft, points, targets, weights, trust.ridge * ridge, settings)
    beliefs = classifier.kernels(points) @ classifier.weights + classifier.biases
    scores = beliefs + trust.inertia * targets + constraints(sure, k)

    splits = np.cumsum([len(one.rows) for one in described])[:-1]
    each = zip(signals, described, np.split(scores, splits), np.split(beliefs, splits), labels, known, strict=True)
    return [
        _in_frames(signal, one, chain.decode(own_scores), own_beliefs, before, given, max(2, round(frames_per_row)))
        for signal, one, own_scores, own_beliefs, before, given in each
    ]


def _in_frames(
    signal: Floats, described: Described, rows: Ints, beliefs: Floats, before: Ints, known: Ints, reach: int
) -> Segmentation:
    """The segments of the rows, on exact frames. A boundary within `reach` of an earlier one stays where that was."""
    runs, earlier = Segmentation.from_labels(rows), Segmentation.from_labels(before).bounds
    bounds = refine(signal, described.edges[runs.bounds], max(1, reach // 2), 1)
    nearest = earlier[np.searchsorted((earlier[:-1] + earlier[1:]) / 2, bounds)]
    bounds = np.where(np.abs(nearest - bounds) <= 2 * reach, nearest, bounds)
    found = Segmentation.from_labels(kept_exactly(runs.ids, np.maximum.accumulate(bounds), known, 2 * reach))
    each_frame = beliefs[np.repeat(np.arange(len(rows)), np.diff(described.edges)), found.labels].clip(0, 1)
    return found.with_probability(np.where(known >= 0, 1, each_frame))
