"""Label files of every kind, and the maps from label names to class numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import collect_notes
from segkit.core.segmentation import Segmentation
from segkit.formats.arrays import ARRAY_SUFFIXES, read_array
from segkit.formats.elan import read_elan
from segkit.formats.features import FEATURE_SUFFIXES
from segkit.formats.files import existing, files_under
from segkit.formats.label_tables import read_label_table
from segkit.formats.segment_files import read_json
from segkit.formats.spans import SeveralRecordingsError, Target, from_names
from segkit.formats.table import read_table
from segkit.formats.webvtt import read_webvtt

LABEL_SUFFIXES = (".labels", ".label", ".lab", ".gt", ".json", ".eaf", ".vtt")
"""Besides those that feature files have."""
CLOCKED_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".eaf", ".vtt")
"""Of files that may say when their frames are."""

_BESIDE_LABELS = (".xml", ".pfsx", ".bak", ".html", ".png", ".pdf", ".svg")
_ID_FIRST = re.compile(r'\W*?(?P<id>-?\d+)"?[\s,;:=|]+"?(?P<name>.*?\S)["\s,;]*')
_ID_LAST = re.compile(r'[\s"]*(?P<name>.*?\S)"?[\s,;:=|]+"?(?P<id>-?\d+)["\s,;]*')


def read_labels(path: Path, target: Target | None = None) -> Segmentation:
    """The named segments in a file, whatever its format."""
    target = target or Target(path.stem)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return labels_in_array(path, read_array(path, None, ("labels", "label", "y", "gt", "truth")))
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError(f"{path}: a page holds no labels to read. Open it, choose 'Save as JSON', and give that file")
    readers = {".json": read_json, ".eaf": read_elan, ".vtt": read_webvtt}
    return readers.get(path.suffix.lower(), read_label_table)(path, target)


def recordings_in(path: Path, stated: bool = False) -> list[str]:
    """The names of the recordings that a file describes. If it gives none, its own name or, with `stated`, none."""
    try:
        with collect_notes():
            read_labels(path, Target(None, clock=Clock(1000), partial=stated))
    except SeveralRecordingsError as several:
        return several.names
    return [] if stated else [_own_name(path)]


def label_files(paths: Sequence[Path], recordings: Iterable[Path] = ()) -> dict[str, Path]:
    """The label files among and below those paths, each by its name or, if that is not unique, with its folder's.

    Any of the `recordings` that lie in those folders are passed over.
    """
    files, others = [], {path.resolve() for path in recordings}
    for path in paths:
        inside = [one for one in files_under(path) if one.resolve() not in others] if path.is_dir() else []
        found = [one for one in inside if one.suffix.lower() not in _BESIDE_LABELS and one.stem.lower() != "readme"]
        if path.is_dir() and not found:
            raise InputError(f"{path}: the folder holds no label file")
        files += found or [existing(path)]
    uses = Counter(map(_own_name, files))
    names = [_own_name(one) if uses[_own_name(one)] == 1 else f"{one.parent.name}/{one.name}" for one in files]
    return dict(zip(names if len(set(names)) == len(names) else map(str, files), files, strict=True))


def read_all(paths: Sequence[Path], fps: float | None = None) -> dict[str, Segmentation]:
    """Every recording that those files and folders describe, by name. `fps` serves the files that give no rate."""
    found: dict[str, Segmentation] = {}
    for place, path in label_files(paths).items():
        for name in recordings_in(path, stated=True) or [place]:
            try:
                labels = read_labels(path, Target(name))
            except InputError:  # it may count seconds and need the rate; any other fault is raised again
                labels = read_labels(path, Target(name, clock=Clock(fps) if fps else None))
            timed = replace(labels, clock=labels.clock or (Clock(fps) if fps else None))
            found[f"{place}: {name}" if name in found else name] = timed
    return found


def _own_name(path: Path) -> str:
    return path.stem if path.suffix.lower() in (*LABEL_SUFFIXES, *FEATURE_SUFFIXES) else path.name


def read_mapping(path: Path) -> dict[str, int]:
    """Each name's class number, by its case-folded name. Several names may share a number."""
    table = read_table(path)
    matches = max(
        ([pattern.fullmatch(line[:1000]) for line in table.lines] for pattern in (_ID_FIRST, _ID_LAST)),
        key=lambda found: sum(map(bool, found)),
    )
    mapping: dict[str, int] = {}
    for row, match in enumerate(matches):
        if match is None:
            if (mapping or not any(matches)) and not table.lines[row].startswith("#"):
                raise table.error(row, "expected a class number and a name")
        elif mapping.setdefault(" ".join(match["name"].split()).casefold(), int(match["id"])) != int(match["id"]):
            raise table.error(row, f"'{match['name']}' already has another number")
    return mapping


def labels_in_array(path: Path, values: ArrayLike) -> Segmentation:
    """From one label a frame, as read from `path`."""
    labels = np.asarray(values)
    if not labels.size or labels.size != max(labels.shape, default=0) or labels.dtype.kind not in "fiubUS":
        raise InputError(f"{path}: expected one label a frame, got a {labels.dtype} array of shape {labels.shape}")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise InputError(f"{path}: labels must be whole numbers or text")
    runs = Segmentation.from_labels(labels.ravel().astype(str if labels.dtype.kind in "US" else int))
    segments = runs.segments
    return from_names(path, [str(s.label) for s in segments], [s.end - s.start for s in segments])
