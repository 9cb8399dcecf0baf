"""The labels of some recordings, from files or from Python, and which of two such sets belong together."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation
from segkit.datasets.layout import LabelFolder
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.naming import Names
from segkit.formats.labels.spans import Target
from segkit.label_files import LabelFile, given_labels, own_name

Placer = Callable[[Target], Segmentation]


@dataclass(frozen=True, eq=False)
class LabelSet:
    """Recordings' labels, which are read when they are needed.

    Attributes:
        source: What messages call them.
        recordings: Each one's labels by its name, which may be a path.
        aliases: Other names for some of those, such as their videos'.
        is_single: Whether this is one recording's file or value, whose name then need not fit.
    """

    source: str
    recordings: dict[str, Placer]
    aliases: dict[str, str]
    is_single: bool = False

    @classmethod
    def of(cls, given: Any, options: LabelOptions | None = None) -> LabelSet:
        if isinstance(given, Mapping):
            return cls("the dictionary", {str(name): _fixed(one) for name, one in given.items()}, {})
        if isinstance(given, list | tuple) and given and isinstance(given[0], Segmentation | list | tuple | np.ndarray):
            return cls("the list", {str(place): _fixed(one) for place, one in enumerate(given)}, {})
        if not isinstance(given, str | os.PathLike):
            return cls("the labels", {"the recording": _fixed(given)}, {}, is_single=True)
        path = Path(given)
        if path.is_dir():
            opened = lru_cache(maxsize=2)(partial(LabelFile, options=options))
            files = LabelFolder(path).places
            if not files:
                raise InputError(f"{path}: the folder holds no label file")
            return cls(str(path), {place: partial(_from_file, opened, one) for place, one in files.items()}, {})
        file = LabelFile(path, options)
        if len(file.recordings) == 1:  # its folder may tell which of several recordings it is
            name = (path.absolute().parent / (file.names or [own_name(path)])[0]).as_posix()
            return cls(str(path), {name: file.of}, {path.absolute().as_posix(): name}, is_single=True)
        aliases = {one.media: one.name for one in file.recordings if one.media}
        return cls(str(path), {one.name: partial(file.placed, one) for one in file.recordings}, aliases)

    def find(self, name: str) -> str | None:
        """The recording whose name or alias ends most like that one."""
        for names, recordings in self._indices:
            if (place := names.find(name)) is not None:
                return recordings[place]
        return None

    @cached_property
    def _indices(self) -> list[tuple[Names, list[str]]]:
        return [(Names(self.recordings), list(self.recordings)), (Names(self.aliases), list(self.aliases.values()))]

    def paired_with(self, truth: LabelSet, only_predicted: bool) -> list[tuple[str, Placer, Placer]]:
        """For each of these predictions, the longer of its two names, and its predicted and its true labels."""
        if truth.is_single and (len(self.recordings) == 1):
            pairs = dict(zip(self.recordings, truth.recordings, strict=True))
        elif truth.is_single:
            (true,) = truth.recordings
            if (name := next(filter(None, map(self.find, [true, *truth.aliases])), None)) is None:
                raise InputError(f"{self.source}: no single one of its recordings is '{Path(true).name}'")
            pairs = {name: true}
        else:
            pairs = {name: truth._own_name_of(name) for name in self.recordings}
        if len(set(pairs.values())) < len(pairs):
            raise InputError(f"{self.source}: two predictions are named like one recording in {truth.source}")
        if spare := sorted(truth.recordings.keys() - pairs.values()):
            problem = f"{len(spare)} of the {len(truth.recordings)} recordings in {truth.source} have no prediction"
            if not (only_predicted or self.is_single):
                raise InputError(f"{problem}, such as '{spare[0]}'. Pass --only-predicted to score the others alone")
            note(f"{problem}, and are not scored")
        return [
            (name if "/" in name and not self.is_single else true, self.recordings[name], truth.recordings[true])
            for name, true in pairs.items()
        ]

    def _own_name_of(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(f"'{Path(name).name}' has no truth: {self.source} has no single recording of that name")
        return found


def _from_file(opened: Callable[[Path], LabelFile], path: Path, target: Target) -> Segmentation:
    return opened(path).of(target)


def _fixed(given: Any) -> Placer:
    if hasattr(given, "columns") and list(given.columns)[:1] == ["label"]:  # from `to_frame(per_frame=True)`
        given = given["label"]
    found = given if isinstance(given, Segmentation) else given_labels(np.asarray(given, object))
    if found.names is None:  # so that numbers can be compared by name too
        numbers = np.unique(found.ids)
        found = replace(
            found, ids=np.searchsorted(numbers, found.ids), names=tuple(str(found.name(i)) for i in numbers)
        )
    return lambda _: found
