"""What formats that count milliseconds share. They keep each boundary's frame too, so that it reads back exactly."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from segkit.core.arrays import MAX_FRAMES
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.segmentation import Segmentation
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.spans import UNPRINTABLE, Span, Target, from_seconds

MARKS = "segkit_frames"


def in_milliseconds(annotation: Annotation) -> tuple[list[tuple[int, int, str]], str]:
    """The segments, and the marks `frame@millisecond` of their boundaries and of where the frame rate changes."""
    found = annotation.segmentation
    if found.clock is None:
        raise InputError(
            f"{annotation.name}: this type of file counts time, and the frame rate is not known. Pass --fps"
        )
    frames = [*found.clock.bends(found.bounds), *found.bounds.tolist()]
    every = np.rint(1000 * found.clock.seconds(frames)).astype(np.int64).tolist()
    marks, times = dict(zip(every, frames, strict=True)), every[-len(found.bounds) :]
    if times[0] < 0 or len(set(times)) < len(times):
        raise InputError(f"{annotation.name}: a segment is before time 0 or under a millisecond. Write .csv or .json")
    spans = [
        (times[i], times[i + 1], UNPRINTABLE.sub(" ", str(segment.label))) for i, segment in enumerate(found.segments)
    ]
    return spans, " ".join(f"{frame}@{time}" for time, frame in sorted(marks.items()))


def from_timed(path: Path, spans: Sequence[Span], marks: str | None, target: Target) -> Segmentation:
    """From spans in seconds. The marks are the clock, unless boundaries were edited and the recording has its own."""
    if marks:
        frames, times = np.array([mark.split("@") for mark in marks.split()], dtype=np.int64).T
        unmoved = {round(1000 * time) for span in spans for time in span[:2]} <= set(times.tolist())
        sound = frames[0] == 0 and frames[-1] <= MAX_FRAMES and (np.diff(frames) > 0).all()
        if sound and (target.clock is None or (unmoved and target.frames == frames[-1])):
            target = replace(target, frames=int(frames[-1]), clock=Clock.from_marks(frames, times / 1000))
    return from_seconds(path, spans, target)
