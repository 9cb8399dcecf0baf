"""A label for each frame: in an array, on a line each, or all on one line."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import UNKNOWN, Segmentation
from segkit.formats.arrays import ARRAY_SUFFIXES, read_array
from segkit.formats.cells import is_number, plain_labels
from segkit.formats.input_file import InputFile
from segkit.formats.labels.layout import LABEL_NAMES
from segkit.formats.labels.spans import Labels, Target, from_names
from segkit.formats.table import Table, key

_LONGEST_TITLE = 5
_TIMES = re.compile(r"\d[.:]\d|\d[a-z]*[\s,;-]+\d")


class LabelArray:
    """An array from NumPy or MATLAB with a label for each frame."""

    suffixes = ARRAY_SUFFIXES

    def read_labels(self, file: InputFile) -> Segmentation:
        return labels_in_array(file.path, read_array(file.path, None, ("labels", "label", "y", "gt", "truth")))


class LabelLines:
    """A label on each line, or all on one line as MS-TCN writes them."""

    suffixes = ("*",)

    def read_labels(self, file: InputFile) -> list[Labels]:
        lines = file.table.text.split("\n")
        bare = {line: _unquoted(line) for line in set(lines)} | {'""': UNKNOWN}  # how pandas writes an empty cell
        numbers = [number for number, line in enumerate(lines, 1) if bare[line]]
        return [Labels(partial(_placed, file.table, [bare[lines[number - 1]] for number in numbers], numbers))]


def labels_in_array(path: Path, values: ArrayLike) -> Segmentation:
    """From one label a frame, as read from `path`."""
    labels = np.asarray(values)
    if not labels.size or labels.size != max(labels.shape, default=0) or labels.dtype.kind not in "fiubUS":
        raise InputError(f"{path}: expected one label a frame, got a {labels.dtype} array of shape {labels.shape}")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise InputError(f"{path}: labels must be whole numbers or text")
    segments = Segmentation.from_labels(labels.ravel().astype(str if labels.dtype.kind in "US" else int)).segments
    return from_names(path, [str(s.label) for s in segments], [s.end - s.start for s in segments])


def _placed(table: Table, names: list[str], lines: list[int], target: Target) -> Segmentation:
    first = 0 if len(names) == target.frames else _first_label(table, names, lines, target)
    if first == len(names):
        raise InputError(f"{table.path}: no labels")
    if len(names) != target.frames and _are_segments(names[first:]):
        raise InputError(f"{table.path}: its lines hold times in a form that is not read. Write start,end,label")
    if first == len(names) - 1 and target.frames != 1:
        return from_names(
            table.path, plain_labels(list(filter(None, next(Table.of(table.path, names[-1]).rows()).cells)))
        )
    if target.partial and target.frames and len(names) - first < target.frames:
        # Where only some frames need a label, a blank line may be a frame without one, or no frame at all.
        gaps = np.flatnonzero(np.diff([lines[first - 1] if first else 0, *lines[first:]]) > 1)
        if len(gaps):
            raise table.error(
                lines[first + gaps[0]], "a blank line comes before it. Write ? for a frame without a label"
            )
    return from_names(table.path, plain_labels(names[first:]))


def _are_segments(lines: list[str]) -> bool:
    """Whether several of the first lines hold times, and none of those recurs as a frame's label would."""
    timed = [line for line in lines[:60] if _TIMES.search(line)]
    return len(set(timed)) == len(timed) >= max(2, len(lines[:60]) / 4)


def _first_label(table: Table, names: list[str], lines: list[int], target: Target) -> int:
    """How many lines are a title or a header. Those never recur, and stand apart: as a comment, as a column's name,
    as words above numbers, by a gap, or by being surplus."""
    counts = Counter[str]()
    for name, count in Counter(names).items():
        counts[key(name)] += count
    lone = next((i for i, name in enumerate(names) if counts[key(name)] > 1), len(names))
    for skip in range(min(lone, _LONGEST_TITLE), 0, -1):
        last = names[skip - 1]
        if key(last) in LABEL_NAMES or (last.startswith(("# ", "###")) and not is_number(last.lstrip("# "))):
            return skip
        if lone < len(names):
            is_above_numbers = not is_number(last) and all(map(is_number, set(names[skip:])))
            is_set_off = lines[skip] - lines[skip - 1] > np.median(np.diff(lines))
            if is_above_numbers or is_set_off or len(names) - skip == target.frames:
                note(f"{table.path.name}: '{last}' is taken for a title, not a label")
                return skip
    return 0


def _unquoted(line: str) -> str:
    text = line.strip(" \t,;|")
    return (
        text[1:-1].replace('""', '"')
        if text[:1] == text[-1:] == '"' and '"' not in text[1:-1].replace('""', "")
        else text
    )
