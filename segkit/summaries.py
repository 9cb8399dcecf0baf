"""What people segment for: how much of each action there is, how long it lasts, what follows it, and cycle times.

Each function returns a list of rows, which `pandas.DataFrame` takes as it is. Lengths are in frames, and also in
seconds where the frame rate is known.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from segkit.core.errors import InputError, UsageError
from segkit.core.segmentation import NO_ACTION, Segment, Segmentation
from segkit.formats.files import natural

Row = dict[str, Any]
Results = Segmentation | Mapping[str, Segmentation] | Sequence[Segmentation]


def summary(results: Results) -> list[Row]:
    """A row for each recording and label: its `segments`, `frames`, `seconds`, and `share` of the recording's time.

    Args:
        results: A Segmentation, or several by name or in a list.

    >>> [(row["label"], row["segments"], row["share"]) for row in summary(Segmentation.from_labels(list("aaba")))]
    [('a', 2, 0.75), ('b', 1, 0.25)]
    """
    rows = []
    for name, segments in _each(results):
        whole = sum(map(_length, segments))
        for label, own in _by_label(segments).items():
            length = sum(map(_length, own))
            seconds = None if own[0].start_seconds is None else round(length, 6)
            frames = sum(segment.end - segment.start for segment in own)
            counted = {"segments": len(own), "frames": frames, "seconds": seconds, "share": round(length / whole, 6)}
            rows.append({"name": name, "label": label, **counted})
    return rows


def durations(results: Results) -> list[Row]:
    """A row for each label, over all recordings: the mean, deviation, median and range of its segments' lengths.

    Args:
        results: A Segmentation, or several by name or in a list.
            The `unit` is seconds if all have a frame rate, else frames.
    """
    segments = [segment for _, own in _each(results) for segment in own]
    timed = all(segment.start_seconds is not None for segment in segments)
    rows = []
    for label, own in _by_label(segments).items():
        lengths = np.array([_length(segment) if timed else segment.end - segment.start for segment in own])
        figures = {"mean": lengths.mean(), "deviation": lengths.std(ddof=1) if len(own) > 1 else None}
        figures |= {"median": np.median(lengths), "shortest": lengths.min(), "longest": lengths.max()}
        rounded = {key: None if value is None else round(float(value), 6) for key, value in figures.items()}
        rows.append({"label": label, "segments": len(own), **rounded, "unit": "seconds" if timed else "frames"})
    return rows


def transitions(results: Results) -> list[Row]:
    """A row for each two labels of which one follows the other: the `count`, and its `share` of those from the first.

    Args:
        results: A Segmentation, or several by name or in a list.
    """
    counts = Counter((a.label, b.label) for _, segments in _each(results) for a, b in pairwise(segments))
    leaving = Counter[int | str]()
    for (before, _), count in counts.items():
        leaving[before] += count
    pairs = sorted(counts, key=lambda pair: [natural(label) for label in pair])
    return [{"from": a, "to": b, "count": counts[a, b], "share": round(counts[a, b] / leaving[a], 6)} for a, b in pairs]


def cycles(results: Results, steps: Sequence[str] | None = None) -> list[Row]:
    """A row for each cycle of repeated work. A new one starts with a step that comes before the previous one.

    Args:
        results: A Segmentation, or several by name or in a list.
        steps: The steps in their order; other labels are passed over. Default: the commonest way round.

    Returns:
        Rows with the `cycle` from 1, its `start` and `end` frames, its `duration`, the length of each of its `steps`
        (None if it is absent), the names of the `skipped` ones, and the `unit` of the lengths.
    """
    if isinstance(steps, str):
        raise UsageError("steps must be a list of names")
    steps = usual_order(results) if steps is None else [str(step) for step in steps]
    places = {step.casefold(): place for place, step in enumerate(steps)}
    rows = []
    for name, segments in _each(results):
        rounds: list[list[tuple[int, Segment]]] = []
        for segment in segments:
            if (place := places.get(str(segment.label).casefold())) is not None:
                rounds += [[]] if not rounds or place < rounds[-1][-1][0] else []
                rounds[-1].append((place, segment))
        for number, held in enumerate(rounds, 1):
            lengths = {step: [_length(s) for place, s in held if place == i] for i, step in enumerate(steps)}
            first, last = held[0][1], held[-1][1]
            whole = Segment(first.start, last.end, "", first.start_seconds, last.end_seconds)
            row: Row = {"name": name, "cycle": number, "start": whole.start, "end": whole.end}
            row |= {
                "duration": round(_length(whole), 6),
                "unit": "frames" if first.start_seconds is None else "seconds",
            }
            row |= {"steps": {step: round(sum(own), 6) if own else None for step, own in lengths.items()}}
            rows.append(row | {"skipped": [step for step, own in lengths.items() if not own]})
    if not rows:
        raise InputError(f"none of the steps {', '.join(steps)} is among the labels")
    return rows


def is_repeated_work(results: Results) -> bool:
    """Whether the labels go round three or more steps several times, and mostly through all of them."""
    order = usual_order(results)
    if len(order) < 3:
        return False
    rows = cycles(results, order)
    return max(row["cycle"] for row in rows) > 1 and 2 * sum(not row["skipped"] for row in rows) >= len(rows)


def usual_order(results: Results) -> list[str]:
    """The labels on the way from the commonest first one through each one's commonest follower, until one returns."""
    paths = [[str(s.label) for s in segments if s.label not in NO_ACTION] for _, segments in _each(results)]
    followers: dict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        for before, after in pairwise(path):
            followers[before][after] += before != after
    order = [label for label, _ in Counter(path[0] for path in paths if path).most_common(1)]
    while order and followers[order[-1]] and (label := followers[order[-1]].most_common(1)[0][0]) not in order:
        order.append(label)
    return order


def _each(results: Results) -> Iterator[tuple[str, list[Segment]]]:
    if isinstance(results, str | os.PathLike):
        raise UsageError("expected segments, not a path. `segkit.read_all_labels` reads files")
    if isinstance(results, Segmentation):
        results = {"": results}
    named = results if isinstance(results, Mapping) else {str(i): found for i, found in enumerate(results)}
    return ((name, found.segments) for name, found in named.items())


def _by_label(segments: Sequence[Segment]) -> dict[int | str, list[Segment]]:
    groups = defaultdict(list)
    for segment in segments:
        groups[segment.label].append(segment)
    return {label: groups[label] for label in sorted(groups, key=natural)}


def _length(segment: Segment) -> float:
    """In seconds if they are known, else in frames."""
    if segment.start_seconds is None or segment.end_seconds is None:
        return segment.end - segment.start
    return segment.end_seconds - segment.start_seconds
