"""A recording cut into labelled segments."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.arrays import Floats, Ints, renumber
from segkit.core.clock import Clock

if TYPE_CHECKING:
    import pandas

NO_LABEL = -1
"""In a prediction, a frame called background. In ground truth, a frame that is not scored."""

NO_DATA = -2
"""The id of frames in a long gap of a recording, which are no action."""

BACKGROUND = "background"
MISSING = "missing"
UNKNOWN = "unknown"
"""The label of frames that are unlike every action that a model was taught."""

NO_ACTION = (BACKGROUND, UNKNOWN, MISSING)


@dataclass(frozen=True)
class Segment:
    """Frames `start` to `end`, 0-based and half-open.

    `confidence` is that of the boundary at `start`. `probability` is that of the label, if it was learned from labels.
    """

    start: int
    end: int
    label: int | str
    start_seconds: float | None = None
    end_seconds: float | None = None
    confidence: float | None = None
    probability: float | None = None

    @property
    def expected_errors(self) -> float:
        """The frames that are expected to have another label; 0 if there is no probability."""
        return 0.0 if self.probability is None else (1 - self.probability) * (self.end - self.start)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Segment `i` covers frames `bounds[i]` to `bounds[i + 1]` and has label `ids[i]`.

    >>> [(s.start, s.end, s.label) for s in Segmentation.from_labels(["pour", "pour", "stir"]).segments]
    [(0, 2, 'pour'), (2, 3, 'stir')]
    """

    bounds: Ints
    ids: Ints
    names: tuple[str, ...] | None = None
    """What each id is called, if labels have names."""
    confidence: Floats | None = None
    """From 0 to 1, for each boundary between two segments."""
    clock: Clock | None = None
    probability: Floats | None = None
    """For each segment, the share of its frames that are expected to have its label."""
    uncovered: tuple[tuple[int, int], ...] = ()
    """The spans of frames that are background only because the file that this was read from gave them no label."""
    match: float | None = None
    """If the labels were carried over from a reference, how well the recording matches that, from 0 to 1."""

    @classmethod
    def from_labels(cls, labels: ArrayLike, names: tuple[str, ...] | None = None) -> Segmentation:
        """From one label a frame: integers are kept as ids, and text is numbered by first appearance."""
        labels = np.asarray(labels)
        starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
        ids = labels[starts]
        if ids.dtype.kind not in "iub":
            names, ids = tuple(dict.fromkeys(map(str, ids))), renumber(ids)
        return cls(np.append(starts, len(labels)), ids.astype(np.int64), names)

    @property
    def frames(self) -> int:
        return int(self.bounds[-1])

    @property
    def labels(self) -> Ints:
        """One id a frame."""
        return np.repeat(self.ids, np.diff(self.bounds))

    @property
    def k(self) -> int:
        """The number of different labels."""
        return len(set(self.ids.tolist()) - {NO_LABEL, NO_DATA})

    @property
    def classes(self) -> set[str]:
        """The names of the labels that occur."""
        return {str(self.name(label)) for label in self.ids.tolist() if label not in (NO_LABEL, NO_DATA)}

    @property
    def segments(self) -> list[Segment]:
        bounds = self.bounds.tolist()
        times = self.clock.seconds(self.bounds).round(6).tolist() if self.clock else [None] * len(bounds)
        confidence = [None] * len(bounds) if self.confidence is None else [None, *self.confidence.round(3).tolist()]
        probability = [None] * len(bounds) if self.probability is None else self.probability.round(3).tolist()
        return [
            Segment(bounds[i], bounds[i + 1], self.name(label), times[i], times[i + 1], confidence[i], probability[i])
            for i, label in enumerate(self.ids.tolist())
        ]

    def name(self, label: int) -> int | str:
        """What the id `label` is called; the id itself if labels have no names."""
        if label == NO_DATA:
            return MISSING
        if self.names is None:
            return label
        return BACKGROUND if label == NO_LABEL else self.names[label]

    def least_certain(self, count: int = 5) -> list[Segment]:
        """The segments to label next: those in which the most frames are expected to be wrong, worst first."""
        doubtful = [segment for segment in self.segments if segment.expected_errors]
        return sorted(doubtful, key=lambda segment: -segment.expected_errors)[:count]

    def without_empty(self) -> Segmentation:
        """Without the segments of no frames, and with neighbours of one label joined."""
        kept = np.flatnonzero(np.diff(self.bounds))
        kept = kept[np.append(True, np.diff(self.ids[kept]) != 0)]
        confidence = None if self.confidence is None else self.confidence[kept[1:] - 1]
        probability = None if self.probability is None else self.probability[kept]
        bounds = np.append(self.bounds[kept], self.frames)
        return replace(self, bounds=bounds, ids=self.ids[kept], confidence=confidence, probability=probability)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write the segments to a file whose extension gives its type, such as .csv, .json or .eaf.

        Args:
            path: The file.
            **options: As for `segkit.save`, such as the `recording` that the file should link to.
        """
        resolve_name("segkit:save")(self, path, **options)  # the writers lie above this layer

    def without_clock(self) -> Segmentation:
        return replace(self, clock=None)

    def with_probability(self, each_frame: Floats) -> Segmentation:
        """With each segment's probability as the mean of its frames'."""
        return replace(self, probability=np.add.reduceat(each_frame, self.bounds[:-1]) / np.diff(self.bounds))

    def with_missing(self, spans: Sequence[tuple[int, int]]) -> Segmentation:
        """With those spans of frames labelled `missing`. Their boundaries are certain."""
        if not spans:
            return self
        edges = np.clip(spans, 0, self.frames)
        bounds = np.union1d(self.bounds, edges)
        before = np.searchsorted(self.bounds, bounds[:-1], "right") - 1
        begun, ended = (np.searchsorted(np.sort(side), bounds[:-1], "right") for side in edges.T)
        ids, confidence, probability = np.where(begun > ended, NO_DATA, self.ids[before]), None, None
        if self.confidence is not None:
            confidence = np.where(np.isin(bounds[1:-1], edges), 1.0, np.append(1, self.confidence)[before[1:]])
        if self.probability is not None:
            probability = np.where(ids == NO_DATA, 1.0, self.probability[before])
        return replace(self, bounds=bounds, ids=ids, confidence=confidence, probability=probability).without_empty()

    def to_frame(self, per_frame: bool = False) -> pandas.DataFrame:
        """The segments as a pandas DataFrame, with a column for each field of `Segment` that is known.

        Args:
            per_frame: Whether to give a row for each frame instead, with its `label` and, if known, its `seconds`.
        """
        import pandas

        segments = pandas.DataFrame(map(vars, self.segments)).dropna(axis=1, how="all")
        if not per_frame:
            return segments
        frames = segments[["label"]].loc[segments.index.repeat(np.diff(self.bounds))].reset_index(drop=True)
        frames = frames.rename_axis("frame")
        return frames.assign(seconds=self.clock.seconds(frames.index)) if self.clock else frames

    def head(self, frames: int) -> Segmentation:
        """The first `frames` frames."""
        kept = int(np.searchsorted(self.bounds[:-1], frames))
        confidence = None if self.confidence is None else self.confidence[: kept - 1]
        bounds = np.append(self.bounds[:kept], min(frames, self.frames))
        probability = None if self.probability is None else self.probability[:kept]
        return replace(self, bounds=bounds, ids=self.ids[:kept], confidence=confidence, probability=probability)
