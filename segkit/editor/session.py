"""The recordings that are open for correction, their segments, and what can be done with them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Lock

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from segkit.api import segment_recordings
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.recording import Recording
from segkit.core.segmentation import MISSING, UNKNOWN, Segmentation
from segkit.editor.drafts import ConflictError, Draft, DraftFile, check_draft, draft_of, segmentation_of
from segkit.editor.refitting import refitted
from segkit.finding import mark_results
from segkit.formats.files import existing
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.segment_files import Annotation
from segkit.guidance import frame_names, labels_by_recording
from segkit.model import Model
from segkit.reports.exports import Destination
from segkit.request import Request


class Change(BaseModel):
    """In one recording, `removed` segments from `index` on give way to those that are `inserted`."""

    recording: NonNegativeInt
    index: NonNegativeInt
    removed: NonNegativeInt
    inserted: Draft


class Session:
    """Every change is on disk before it counts.

    Args:
        recordings: What is being labelled.
        drafts: The segments of each.
        file: Where they are kept.
    """

    def __init__(self, recordings: Sequence[Recording], drafts: Sequence[Draft], file: DraftFile) -> None:
        self.recordings, self.file, self._lock = recordings, file, Lock()
        self.state = (0, list(drafts))
        """The number of changes so far, and the segments. They are replaced together."""
        file.write([(one.name, draft, one.clock) for one, draft in zip(recordings, drafts, strict=True)])

    def drafts_at(self, revision: int) -> list[Draft]:
        """The segments, for a page that has seen that many changes."""
        latest, drafts = self.state
        if revision != latest:
            raise ConflictError("The segments were changed in another tab.")
        return list(drafts)

    def apply(self, revision: int, changes: Sequence[Change]) -> int:
        """Make all the changes or none, and return the new revision."""
        with self._lock:
            drafts = self.drafts_at(revision)
            for change in changes:
                if change.recording >= len(drafts):
                    raise InputError(f"there is no recording {change.recording}")
                old, recording = drafts[change.recording], self.recordings[change.recording]
                drafts[change.recording] = [
                    *old[: change.index],
                    *change.inserted,
                    *old[change.index + change.removed :],
                ]
                check_draft(recording.name, drafts[change.recording], recording.frames)
            touched = [(self.recordings[one.recording], drafts[one.recording]) for one in changes]
            self.file.write([(recording.name, draft, recording.clock) for recording, draft in touched])
            self.state = (revision + 1, drafts)
            return revision + 1

    def annotation(self, index: int) -> Annotation:
        recording = self.recordings[index]
        return Annotation.of(recording, segmentation_of(self.state[1][index], recording.clock))

    def export(self, kind: str) -> Path:
        """Write a file of that type for each recording, in a new folder beside the edits, and return the folder."""
        stem = self.file.path.name.removesuffix(".json").removesuffix(".segkit")
        folders = (self.file.path.with_name(f"{stem}-{kind}-{number}".replace(".", "_")) for number in count(1))
        folder = next(one for one in folders if not one.exists())
        where = Destination.of(folder, kind, [one.name for one in self.recordings], force=False)
        mark_results([folder], [folder.parent])
        where.write([self.annotation(index) for index in range(len(self.recordings))])
        return folder


def open_session(
    recordings: Sequence[Recording],
    path: Path,
    request: Request,
    options: LabelOptions | None = None,
    model: Model | None = None,
    confirmed: bool = True,
) -> Session:
    """Continue from the edits in `path`. Recordings that it does not hold start from labels, or from the model.

    Args:
        recordings: What is to be labelled.
        path: The file in which the edits are kept.
        request: How to segment the recordings. Its `labels` are a label file, or a folder of them.
        options: Which of those files' labels are meant.
        model: A fitted model, to use instead of a new fit.
        confirmed: Whether the segments in those files count as confirmed.
    """
    file = DraftFile(path)
    drafts = [file.draft(recording.name, recording.frames) for recording in recordings]
    if any(drafts):
        note(f"continuing from {path}. To start again, delete it or pass -o with another name")
    if all(drafts):
        return Session(recordings, list(filter(None, drafts)), file)

    if str(request.labels).lower().endswith(".segkit.json"):  # earlier edits, which say what was confirmed
        earlier = DraftFile(existing(Path(request.labels)))
        fresh = [earlier.draft(one.name, one.frames) or _from_labels(one, None, None, False) for one in recordings]
    elif request.labels is not None:
        given = labels_by_recording(Path(request.labels), recordings, options)
        fresh = [_from_labels(one, own, request.rest, confirmed) for one, own in zip(recordings, given, strict=True)]
    elif any(drafts):
        fresh = [_from_labels(recording, None, None, False) for recording in recordings]
    elif model:
        fresh = [draft_of(model.segment(recording, request)) for recording in recordings]
    else:
        fresh = list(map(draft_of, segment_recordings(recordings, request)[1]))
    return Session(
        recordings, _with_blanks_filled(recordings, [a or b for a, b in zip(drafts, fresh, strict=True)]), file
    )


def _from_labels(recording: Recording, labels: Segmentation | None, rest: str | None, confirmed: bool) -> Draft:
    """Frames that the labels do not cover are unknown."""
    names, indices = frame_names(labels, recording, rest, None)
    runs = Segmentation.from_labels(indices, tuple(name or UNKNOWN for name in names))
    if labels is not None and labels.frames == recording.frames:  # neighbours of one label stay apart
        bounds = np.union1d(runs.bounds, labels.bounds)
        runs = replace(runs, bounds=bounds, ids=indices[bounds[:-1]])
    gaps = [(start, end) for start, end in recording.missing if not indices[start:end].any()]
    draft = draft_of(runs.with_missing(gaps))
    return [one.model_copy(update={"confirmed": confirmed and one.label not in (UNKNOWN, MISSING)}) for one in draft]


def _with_blanks_filled(recordings: Sequence[Recording], drafts: list[Draft]) -> list[Draft]:
    """Recordings without any label get those that the others teach, if the others teach any."""
    is_blank = [{segment.label for segment in draft} <= {UNKNOWN, MISSING} for draft in drafts]
    if not any(is_blank) or all(is_blank):
        return drafts
    teaching = [[one.model_copy(update={"confirmed": one.label != UNKNOWN}) for one in draft] for draft in drafts]
    try:
        filled = refitted(recordings, teaching)
    except InputError:  # the page says why, when the user asks for a refit
        return drafts
    return [new if blank else old for old, new, blank in zip(drafts, filled, is_blank, strict=True)]
