"""The labels that a user gives to guide a segmentation: finding each recording's, and keeping them in the result."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.actions.known import kept_exactly
from segkit.core.arrays import Ints
from segkit.core.errors import InputError, UsageError
from segkit.core.notes import collect_notes
from segkit.core.recording import Recording
from segkit.core.segmentation import MISSING, NO_LABEL, UNKNOWN, Segmentation
from segkit.formats.files import natural
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.naming import Names
from segkit.formats.labels.spans import Labels, Target
from segkit.label_files import LabelFile, label_files

_SAME_RATE = 0.01
_NOT_KNOWN = {UNKNOWN, MISSING, "?", "", "-1", "<na>"}


@dataclass(frozen=True, eq=False)
class Guidance:
    """What is known of some recordings.

    Attributes:
        names: The labels.
        known: For each recording and frame, an index into `names`, or -1 where the label is not known.
    """

    names: tuple[str, ...]
    known: list[Ints]

    @classmethod
    def of(
        cls,
        labels: Any,
        recordings: Sequence[Recording],
        rest: str | None,
        steps: Sequence[str] | None,
        options: LabelOptions | None = None,
    ) -> Guidance:
        """Read and check the labels.

        Args:
            labels: A label file or a folder of them. Or for each recording None, a label file, a Segmentation, or a
                list with a name for each frame and None where it is not known.
            recordings: Their names are matched to those in files.
            rest: The label of the frames between a recording's first and last label that have none.
            steps: The only labels that may occur, in their order.
            options: Which of a file's labels are meant.
        """
        is_path = isinstance(labels, str | os.PathLike)
        entries = labels_by_recording(Path(labels), recordings, options) if is_path else list(labels)
        if len(entries) != len(recordings):
            raise UsageError(
                f"labels has {len(entries)} entries for {len(recordings)} recordings; None stands for none"
            )
        each = [frame_names(entry, one, rest, options) for entry, one in zip(entries, recordings, strict=True)]
        spelled = {name.casefold(): name for own, _ in reversed(each) for name in own if name is not None}
        if not spelled:
            raise InputError("the labels give no frame a label")
        names = tuple(steps or sorted(spelled.values(), key=lambda name: natural(name.casefold())))
        numbers = {name.casefold(): number for number, name in enumerate(names)}
        if odd := sorted(numbers.keys() ^ spelled.keys()):
            raise InputError(f"'{odd[0]}' is in only one of the steps and the labels. Label each step, and no others")
        if len(names) == 1:
            raise InputError(
                f"the labels hold only '{names[0]}', so there is nothing to tell it from. Label another action too, "
                "or pass --rest NAME if the frames between the labelled ones are everything else"
            )
        lookups = (np.array([-1 if name is None else numbers[name.casefold()] for name in own]) for own, _ in each)
        return cls(names, [lookup[indices] for lookup, (_, indices) in zip(lookups, each, strict=True)])


def keeping(found: Segmentation, known: Ints, reach: int) -> Segmentation:
    """A result that was found on sampled frames, with every known frame as it was given."""
    labels = kept_exactly(found.ids, found.bounds, known, reach)
    if found.probability is None or np.array_equal(labels, found.labels):
        return found
    kept = Segmentation.from_labels(labels)
    each_frame = np.where(known >= 0, 1, np.repeat(found.probability, np.diff(found.bounds)))
    return replace(found, bounds=kept.bounds, ids=kept.ids).with_probability(each_frame)


def labels_by_recording(
    path: Path, recordings: Sequence[Recording], options: LabelOptions | None
) -> list[Segmentation | None]:
    """Each recording's labels in a file or a folder. Labels that belong to none of them are an error."""
    places, found = Names(recording.place for recording in recordings), dict[int, Segmentation]()
    for place, one in label_files([path], [one.source for one in recordings if one.source]).items():
        file = LabelFile(one, options, partial=True)
        if len(recordings) == 1 and path.is_file() and len(file.names) <= (recordings[0].source is None):
            return [_read(file, file.recordings[0], recordings[0])]
        for labels in file.recordings:
            name = labels.name or place
            index = next((i for i in map(places.find, (name, labels.media)) if i is not None), None)
            if index is None:
                inputs = ", ".join(repr(recording.name) for recording in recordings[:5])
                raise InputError(f"{one}: it labels '{name}', which is not one of the inputs ({inputs})")
            if index in found:
                raise InputError(f"{one}: '{recordings[index].name}' has labels in another file too. Keep one")
            found[index] = _read(file, labels, recordings[index])
    return [found.get(index) for index in range(len(recordings))]


def _read(file: LabelFile, labels: Labels, recording: Recording) -> Segmentation:
    """The labels on the file's own clock if that has another frame rate; else on the recording's."""
    with collect_notes(), suppress(InputError):  # a faulty file is reported when it is placed again below
        alone = file.placed(labels, Target())
        if _on_the_clock_of(recording, alone) is not alone:
            return alone
    return file.placed(labels, Target(None, recording.frames, recording.clock))


def frame_names(
    entry: Any, recording: Recording, rest: str | None, options: LabelOptions | None
) -> tuple[list[str | None], Ints]:
    """The names that occur, with None for unknown, and each frame's index among them."""
    if isinstance(entry, str | os.PathLike):
        (entry,) = labels_by_recording(Path(entry), [recording], options)
    names: dict[str | None, int] = {None: 0}
    if isinstance(entry, Segmentation):
        entry = _on_the_clock_of(recording, entry)
        given = [None if label == NO_LABEL else _tidy(entry.name(label)) for label in entry.ids.tolist()]
        indices = np.repeat([names.setdefault(name, len(names)) for name in given], np.diff(entry.bounds))
        for start, end in entry.uncovered:
            indices[start:end] = 0
    else:
        listed = [None] * recording.frames if entry is None else np.ravel(np.asarray(entry, object)).tolist()
        if len(listed) != recording.frames:
            raise InputError(
                f"{recording.name}: {len(listed)} labels for {recording.frames} frames. Give None where unknown"
            )
        numbers = {name: names.setdefault(_tidy(name), len(names)) for name in dict.fromkeys(listed)}
        indices = np.array([numbers.get(name, 0) for name in listed])
    labelled = np.flatnonzero(indices)
    if len(labelled) and labelled[-1] >= recording.frames:
        raise InputError(
            f"{recording.name}: its labels run to frame {labelled[-1] + 1}, past its end at {recording.frames}. "
            "Check that they belong to it, and the frame rate"
        )
    if rest and len(labelled):
        between = indices[labelled[0] : labelled[-1]]
        between[between == 0] = names.setdefault(rest, len(names))
    indices = np.pad(indices[: recording.frames], (0, max(0, recording.frames - len(indices))))
    used = set(np.unique(indices).tolist())
    return [name if index in used else None for name, index in names.items()], indices


def _on_the_clock_of(recording: Recording, labels: Segmentation) -> Segmentation:
    """Labels that were made at another frame rate, at the frames that have their times."""
    own, wanted = labels.clock, recording.clock
    if not (own and wanted) or labels.frames == recording.frames or abs(own.fps / wanted.fps - 1) < _SAME_RATE:
        return labels
    gaps = wanted.frames(own.seconds(np.array(labels.uncovered, np.int64).reshape(-1, 2)))
    uncovered = tuple((start, end) for start, end in gaps.tolist())
    bounds = np.append(0, wanted.frames(own.seconds(labels.bounds[1:])))
    return replace(labels, bounds=bounds, uncovered=uncovered)


def _tidy(name: object) -> str | None:
    if isinstance(name, float | np.floating):
        name = None if np.isnan(name) else int(name) if name % 1 == 0 else name
    return None if name is None or str(name).strip().casefold() in _NOT_KNOWN else str(name).strip()
