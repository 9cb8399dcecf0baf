"""Segmenting recordings without labels: what `segkit.segment` and `segkit segment` both call."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from segkit.clusterers.steps import SharedSteps
from segkit.core.channels import in_one_order
from segkit.core.errors import InputError, UsageError, unknown
from segkit.core.recording import Recording
from segkit.core.segmentation import Segmentation
from segkit.reading import Reader, Source


def segment(
    features: Source,
    k: int | None = None,
    *,
    detail: float = 1.0,
    min_frames: int = 1,
    min_seconds: float = 0.0,
    **reading: Any,
) -> Segmentation:
    """Split a (frames, dims) array, a feature file or a video into `k` actions, or as many as it seems to have.

    Without `k`, a `detail` of 2 asks for twice as many actions as were estimated, and 0.5 for half. No segment is
    shorter than `min_frames` or `min_seconds`. `reading` takes `fps` and the other fields of `segkit.reading.Reader`.

    >>> rng = np.random.default_rng(0)
    >>> signal = np.repeat([[0, 0], [3, 1], [0, 0]], [40, 30, 50], axis=0) + rng.normal(0, 0.2, (120, 2))
    >>> [(s.start, s.end, s.label, s.end_seconds) for s in segment(signal, fps=10).segments]
    [(0, 40, 0, 4.0), (40, 70, 1, 7.0), (70, 120, 0, 12.0)]
    """
    return segment_together([features], k, detail=detail, min_frames=min_frames, min_seconds=min_seconds, **reading)[0]


def segment_together(
    many: Sequence[Source],
    k: int | None = None,
    *,
    detail: float = 1.0,
    min_frames: int = 1,
    min_seconds: float = 0.0,
    **reading: Any,
) -> list[Segmentation]:
    """`segment` for recordings of one activity: a label means the same in all, and `k` counts the labels of all.

    Steps may be missing, repeated or reordered.
    """
    if isinstance(many, str) or (isinstance(many, np.ndarray) and many.ndim == 2 and many.dtype != object):
        raise UsageError("segment_together takes a list of recordings; for one, call segment")
    check_request(k, detail, min_frames, min_seconds)
    if strange := reading.keys() - Reader.__dataclass_fields__.keys():
        raise unknown(
            "option", min(strange), ["k", "detail", "min_frames", "min_seconds", *Reader.__dataclass_fields__]
        )
    reader = Reader(**reading)
    return segment_recordings([reader.read(source) for source in many], k, detail, min_frames, min_seconds)


def check_request(k: int | None, detail: float, min_frames: int, min_seconds: float) -> None:
    if k is not None and not (isinstance(k, Integral) and k >= 1):
        raise UsageError(f"k must be a whole number from 1, not {k!r}")
    if not (0 < detail < math.inf and min_frames >= 1 and 0 <= min_seconds < math.inf):
        raise UsageError("detail must be above 0, and the minimum length at least 1 frame and 0 seconds")
    if k is not None and detail != 1:
        raise UsageError("detail scales an estimated number of actions, so it cannot go with k")


def segment_recordings(
    recordings: Sequence[Recording], k: int | None, detail: float, min_frames: int, min_seconds: float
) -> list[Segmentation]:
    recordings = in_one_order(recordings)
    shortest = [_shortest(recording, min_frames, min_seconds) for recording in recordings]
    found = SharedSteps(detail).segment([recording.series for recording in recordings], k, shortest)
    return [recording.in_source_frames(rows) for recording, rows in zip(recordings, found, strict=True)]


def _shortest(recording: Recording, frames: int, seconds: float) -> int:
    """The fewest rows of the series that are sure to last that long."""
    if seconds and recording.clock is None:
        raise InputError(f"{recording.name}: a minimum in seconds needs the frame rate. Pass --fps")
    edges = recording.row_edges
    needs = [(edges, frames), *([(recording.clock.seconds(edges), seconds - 1e-9)] if recording.clock else [])]
    rows = (np.searchsorted(marks, marks + least) - np.arange(len(marks)) for marks, least in needs)
    return max(1, *(int(count.max()) for count in rows))
