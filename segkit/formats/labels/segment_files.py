"""Segments as segkit's own JSON, as a table, and as one label a frame."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.errors import InputError
from segkit.core.recording import Recording
from segkit.core.segmentation import Segment, Segmentation
from segkit.formats.cells import csv_text, inert
from segkit.formats.input_file import InputFile
from segkit.formats.labels.spans import Labels, Target, from_frames
from segkit.formats.labels.stated_times import with_stated_times


@dataclass(frozen=True)
class Annotation:
    """A recording's segments and, where it is at hand, the recording."""

    name: str
    segmentation: Segmentation
    recording: Recording | None = None

    @classmethod
    def of(cls, recording: Recording, segmentation: Segmentation) -> Annotation:
        return cls(recording.name, segmentation, recording)

    @property
    def media(self) -> Path | None:
        """The video, if the recording is one."""
        return self.recording.source if self.recording and self.recording.is_video else None


def segment_record(segment: Segment) -> dict[str, Any]:
    """The segment as a dictionary, without the keys that are not known."""
    return {key: value for key, value in vars(segment).items() if value is not None}


def segment_records(segmentation: Segmentation) -> list[dict[str, Any]]:
    return list(map(segment_record, segmentation.segments))


def annotation_records(annotations: Sequence[Annotation]) -> list[dict[str, Any]]:
    return [
        {"name": one.name, "frames": found.frames, **stated_rate(found), **match, "segments": segment_records(found)}
        for one in annotations
        for found in [one.segmentation]
        for match in [{} if found.match is None else {"match": found.match}]
    ]


def stated_rate(found: Segmentation) -> dict[str, float]:
    """`fps`, only if frames are evenly spaced: readers then check each boundary's seconds against its frame."""
    rate = found.clock and found.clock.even_rate(found.frames)
    return {"fps": rate} if rate else {}


def segment_rows(annotations: Sequence[Annotation]) -> tuple[list[str], list[list[Any]]]:
    """The columns and rows of one table for all recordings."""
    records = [
        {"name": one.name, **record, **rate}
        for one in annotations
        for rate in [stated_rate(one.segmentation)]
        for record in segment_records(one.segmentation)
    ]
    columns = sorted(dict.fromkeys(key for record in records for key in record), key=lambda key: key == "fps")
    return columns, [[record.get(column) for column in columns] for record in records]


def write_json(path: Path, annotations: Sequence[Annotation]) -> None:
    path.write_text(json.dumps(annotation_records(annotations), indent=2) + "\n")


def write_table(path: Path, annotations: Sequence[Annotation], delimiter: str = ",") -> None:
    columns, rows = segment_rows(annotations)
    path.write_text(csv_text([columns, *rows], delimiter), encoding="utf-8", newline="")


def write_frame_text(path: Path, annotation: Annotation) -> None:
    lines = (f"{inert(str(s.label))}\n" * (s.end - s.start) for s in annotation.segmentation.segments)
    path.write_text("".join(lines), encoding="utf-8")


def write_frame_array(path: Path, annotation: Annotation) -> None:
    found = annotation.segmentation
    with path.open("wb") as file:
        np.save(file, np.repeat([segment.label for segment in found.segments], np.diff(found.bounds)))


class SegmentsJson:
    """segkit's own JSON, or a list of objects with a start, an end and a label."""

    suffixes = (".json",)

    def read_labels(self, file: InputFile) -> list[Labels]:
        records = file.json if isinstance(file.json, list) else [file.json]
        records = [{"segments": records}] if records and "start" in records[0] else records
        if not all("segments" in record for record in records):
            raise InputError(f"{file.path}: the JSON is neither segkit's nor Label Studio's")
        return [Labels(partial(_placed, file.path, record), str(record.get("name", ""))) for record in records]


def _placed(path: Path, record: dict[str, Any], target: Target) -> Segmentation:
    """A segment whose label is null has none."""
    segments = record["segments"]
    spans = [(_whole(s["start"]), _whole(s["end"]), str(s["label"])) for s in segments if s["label"] is not None]
    found = from_frames(path, spans, _whole(record.get("frames") or max((s["end"] for s in segments), default=0)))
    marks = [(s[edge], s.get(f"{edge}_seconds")) for s in segments for edge in ("start", "end")]
    return with_stated_times(path, found, marks, record.get("fps"), target)


def _whole(value: Any) -> int:
    if value != int(value):
        raise ValueError(f"{value!r} is not a frame number")
    return int(value)
