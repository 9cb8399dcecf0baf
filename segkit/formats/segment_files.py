"""Segments as JSON, segkit's own or Label Studio's, as a table, and as one label a frame."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.segmentation import Segment, Segmentation
from segkit.formats.cells import csv_text, inert
from segkit.formats.files import read_text, reading
from segkit.formats.label_studio import read_tasks
from segkit.formats.spans import Target, from_frames
from segkit.formats.stated_times import with_stated_times


@dataclass(frozen=True)
class Annotation:
    """A recording's segments, and the video that they describe, if there is one."""

    name: str
    segmentation: Segmentation
    media: Path | None = None


def segment_record(segment: Segment) -> dict[str, Any]:
    """The segment as a dictionary, without the keys that are not known."""
    return {key: value for key, value in vars(segment).items() if value is not None}


def segment_records(segmentation: Segmentation) -> list[dict[str, Any]]:
    return list(map(segment_record, segmentation.segments))


def annotation_records(annotations: Sequence[Annotation]) -> list[dict[str, Any]]:
    return [
        {"name": one.name, "frames": found.frames, **stated_rate(found), "segments": segment_records(found)}
        for one in annotations
        for found in [one.segmentation]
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


def read_json(path: Path, target: Target) -> Segmentation:
    with reading(path, "segments in segkit's or Label Studio's JSON"):
        held = json.loads(read_text(path))
        records = held if isinstance(held, list) else [held]
        if "data" in records[0]:
            return read_tasks(path, records, target)
        if "start" in records[0]:  # the segments alone
            records = [{"segments": records}]
        names = [str(record.get("name", path.stem)) for record in records]
        record = records[names.index(target.among(path, names))] if "name" in records[0] or records[1:] else records[0]
        segments = record["segments"]
        spans = [(_whole(s["start"]), _whole(s["end"]), str(s["label"])) for s in segments]
        found = from_frames(path, spans, record.get("frames") and _whole(record["frames"]))
        marks = [(s[edge], s.get(f"{edge}_seconds")) for s in segments for edge in ("start", "end")]
        return with_stated_times(path, found, marks, record.get("fps"), target)


def _whole(value: Any) -> int:
    if value != int(value):
        raise ValueError(f"{value!r} is not a frame number")
    return int(value)
