"""Label files of every kind: finding them, and reading all the recordings that one describes."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.segmentation import MISSING, Segmentation
from segkit.formats.cells import plain_labels
from segkit.formats.files import existing, files_under, reading
from segkit.formats.input_file import FileOptions, InputFile, LabelOptions
from segkit.formats.labels.naming import Names
from segkit.formats.labels.spans import Labels, Target, from_frames, from_names, from_seconds
from segkit.registry.readers import reader_of, suffixes

_BESIDE_LABELS = (".xml", ".pfsx", ".bak", ".html", ".png", ".pdf", ".svg")


class LabelFile:
    """The labels of every recording in a file, which is parsed once.

    Args:
        path: The file.
        options: Which of its labels are meant.
        partial: Whether they guide a segmentation. They may then mark single moments.
    """

    def __init__(self, path: Path, options: LabelOptions | None = None, partial: bool = False) -> None:
        self.path, self._partial = path, partial
        chosen: Any = {name: getattr(options, name, None) for name in (*LabelOptions.__dataclass_fields__, "reader")}
        file = InputFile(existing(path), FileOptions(**chosen))
        if file.suffix in (".html", ".htm"):
            raise InputError(f"{path}: a page holds no labels to read. Open it, save them as JSON, and give that file")
        with reading(path, "labels"):
            if (reader := reader_of(file, "read_labels")) is None:
                raise InputError(f"{path}: it holds no labels in a format that segkit or a plugin reads")
            self.recordings = as_labels(path, reader.read_labels(file))
        if not self.recordings:
            raise InputError(f"{path}: no labelled segment")
        self._names = [Names(one.name for one in self.recordings), Names(one.media for one in self.recordings)]

    @property
    def names(self) -> list[str]:
        """What the file calls its recordings. Empty if it does not name its only one."""
        return [one.name for one in self.recordings if one.name]

    def of(self, target: Target) -> Segmentation:
        """The labels of the file's only recording, or of the one whose name best fits the target's."""
        places = (names.find(target.name or "") for names in self._names)
        place = next((one for one in places if one is not None), None) if self.recordings[1:] else 0
        if place is None:
            listed = ", ".join(map(repr, self.names[:5]))
            count, wanted = len(self.recordings), Path(target.name or "").name
            raise InputError(
                f"{self.path}: it describes {count} recordings ({listed}), and no single one is '{wanted}'"
            )
        return self.placed(self.recordings[place], target)

    def placed(self, labels: Labels, target: Target) -> Segmentation:
        """One of `recordings`, on the target's frames."""
        with reading(self.path, "labels"):
            return labels.on(replace(target, partial=self._partial))


def labels_of(path: Path, target: Target | None = None, options: LabelOptions | None = None) -> Segmentation:
    """The named segments of one recording in a file, whatever its format."""
    return LabelFile(path, options).of(target or Target(path.stem))


def read_labels(
    path: str | os.PathLike[str],
    name: str | None = None,
    fps: float | None = None,
    frames: int | None = None,
    **options: Any,
) -> Segmentation:
    """Read one recording's segments from a label file of any tool.

    Args:
        path: The file.
        name: Which recording, if it describes several. `segkit.read_all_labels` gives them all.
        fps: Frames a second, if the file counts time and does not say.
        frames: The recording's length, if the labels may end before it does.
        **options: Which labels are meant: `tier`, `subject`, `category`, `unit` and `label_fps`.

    Returns:
        The segments. Frames that the file does not cover are `background`.
    """
    target = Target(name or Path(path).stem, frames, None if fps is None else Clock(fps))
    found = labels_of(Path(path), target, LabelOptions(**options))
    if frames and frames > found.frames:
        spans = [(one.start, one.end, str(one.label)) for one in found.segments]
        padded = from_frames(Path(path), spans, frames)
        found = replace(padded, clock=found.clock, uncovered=found.uncovered + padded.uncovered)
    return replace(found, clock=found.clock or target.clock)


def given_labels(labels: np.ndarray) -> Segmentation:
    """From a label for each frame, where None, NaN and "" stand for none."""
    if labels.ndim != 1 or not len(labels):
        raise InputError(f"expected a label for each frame, got shape {labels.shape}")
    names = [MISSING if label in (None, "") or label != label else str(label) for label in labels.tolist()]
    return from_names(Path("labels"), plain_labels(names))


def read_all_labels(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]], fps: float | None = None, **options: Any
) -> dict[str, Segmentation]:
    """Read every recording that some label files describe.

    Args:
        paths: Label files, or folders of them.
        fps: Frames a second, for the files that do not say.
        **options: As for `read_labels`.

    Returns:
        The segments of each recording, by name.
    """
    listed = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    found, clock = dict[str, Segmentation](), Clock(fps) if fps else None
    for place, path in label_files(listed).items():
        file = LabelFile(path, LabelOptions(**options))
        for labels in file.recordings:
            try:
                alone = file.placed(labels, Target())
            except InputError:  # it may count seconds and need the rate; any other fault is raised again
                alone = None
            read = alone if alone and (alone.clock or not clock) else file.placed(labels, Target(clock=clock))
            name = labels.name or place
            found[f"{place}: {name}" if name in found else name] = replace(read, clock=read.clock or clock)
    return found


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
    uses = Counter(map(own_name, files))
    names = [own_name(one) if uses[own_name(one)] == 1 else f"{one.parent.name}/{one.name}" for one in files]
    return dict(zip(names if len(set(names)) == len(names) else map(str, files), files, strict=True))


def own_name(path: Path) -> str:
    """The file's name without its extensions. A dot in a name, as in take.2, does not start one."""
    while path.suffix.lower() in (".labels", ".label", ".lab", ".gt", ".labelstudio") or any(
        path.suffix.lower() in suffixes(method) for method in ("read_labels", "read")
    ):
        path = path.with_suffix("")
    return path.name


def as_labels(path: Path, held: Any, name: str = "") -> list[Labels]:
    """What a reader gave, in any of the forms that `LabelReader` allows."""
    if isinstance(held, Mapping):
        return [labels for own, one in held.items() for labels in as_labels(path, one, str(own))]
    if isinstance(held, Segmentation):
        return [Labels.fixed(held, name)]
    if all(isinstance(one, Labels) for one in held):
        return list(held)
    return [Labels(partial(from_seconds, path, [(start, end, str(label)) for start, end, label in held]), name)]
