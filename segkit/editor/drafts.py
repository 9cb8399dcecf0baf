"""Segments that are being corrected, and the file in which they are kept."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from segkit.core.arrays import Ints
from segkit.core.clock import Clock
from segkit.core.errors import InputError, SegkitError
from segkit.core.segmentation import Segmentation
from segkit.formats.files import read_text, reading, replacing
from segkit.formats.labels.segment_files import stated_rate


class DraftSegment(BaseModel):
    """A segment on the page.

    Attributes:
        confirmed: Whether the user has corrected or confirmed it. A refit learns from it, and never changes it.
        pinned: Whether the user has placed its start. A refit keeps that boundary.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    start: int
    end: int
    label: str = Field(min_length=1, max_length=1000)
    confirmed: bool = False
    pinned: bool = False
    confidence: float | None = None
    probability: float | None = None


Draft = list[DraftSegment]
DRAFT = TypeAdapter(Draft)


class ConflictError(SegkitError):
    """The segments have changed since they were read."""


def draft_of(found: Segmentation) -> Draft:
    return DRAFT.validate_python([vars(segment) for segment in found.without_clock().segments])


def as_records(draft: Draft) -> list[dict[str, Any]]:
    return DRAFT.dump_python(draft, exclude_defaults=True)


def segmentation_of(draft: Draft, clock: Clock | None) -> Segmentation:
    """Neighbours of one label stay apart, as the user left them."""
    names = tuple(dict.fromkeys(segment.label for segment in draft))
    numbers = {name: number for number, name in enumerate(names)}
    return Segmentation(bounds_of(draft), np.array([numbers[segment.label] for segment in draft]), names, clock=clock)


def bounds_of(draft: Draft) -> Ints:
    return np.array([0, *(segment.end for segment in draft)])


def check_draft(name: str, draft: Draft, frames: int) -> None:
    """Raise unless the segments follow each other from the recording's first frame to its last."""
    edges = [0, *(segment.end for segment in draft)]
    is_whole = all(segment.start == start < end for segment, (start, end) in zip(draft, pairwise(edges), strict=True))
    if not is_whole or edges[-1] != frames:
        raise InputError(f"the segments of {name} do not cover its {frames} frames, one after the other")


@dataclass
class DraftFile:
    """segkit's JSON, with `confirmed` and `pinned` in its segments. Recordings that are not open stay as they are."""

    path: Path
    _records: dict[str, dict[str, Any]] = field(default_factory=dict)
    _stamp: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        self._stamp = self._present_stamp()
        if self._stamp:
            with reading(self.path, "segkit's JSON. Pass -o to keep the edits in another file"):
                self._records = {record["name"]: record for record in json.loads(read_text(self.path))}

    def draft(self, name: str, frames: int) -> Draft | None:
        """The recording's segments, if the file has them."""
        if name not in self._records:
            return None
        with reading(self.path, "segkit's JSON"):
            draft = DRAFT.validate_python(self._records[name]["segments"])
        check_draft(f"{name} in {self.path}", draft, frames)
        return draft

    def write(self, changed: Sequence[tuple[str, Draft, Clock | None]]) -> None:
        """Replace those recordings' segments. The file is either wholly old or wholly new, also after a crash."""
        if self._present_stamp() not in (self._stamp, None):
            raise SegkitError(f"{self.path} was changed by another program, so segkit edit must be started again.")
        records = self._records | {name: _record(name, draft, clock) for name, draft, clock in changed}
        if records == self._records and self._present_stamp():
            return
        with replacing(self.path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.write("[\n" + ",\n".join(map(json.dumps, records.values())) + "\n]\n")
            file.flush()
            os.fsync(file.fileno())
        self._records, self._stamp = records, self._present_stamp()

    def _present_stamp(self) -> tuple[int, ...] | None:
        status = self.path.stat() if self.path.exists() else None
        return (status.st_ino, status.st_size, status.st_mtime_ns) if status else None


def _record(name: str, draft: Draft, clock: Clock | None) -> dict[str, Any]:
    found, segments = segmentation_of(draft, clock), as_records(draft)
    if clock:
        for segment, (start, end) in zip(
            segments, pairwise(clock.seconds(found.bounds).round(6).tolist()), strict=True
        ):
            segment |= {"start_seconds": start, "end_seconds": end}
    return {"name": name, "frames": found.frames, **stated_rate(found), "segments": segments}
