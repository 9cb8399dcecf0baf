"""From what a user has, a file or an array, to a Recording."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.options import Positive
from segkit.core.recording import Recording, Series
from segkit.formats.features import FEATURE_SUFFIXES, FileOptions, read_features
from segkit.formats.files import existing, files_under

Source = ArrayLike | str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Reader(FileOptions):
    """How inputs are read. `fps` overrides any rate that a file gives."""

    fps: Positive | None = None

    def read(self, source: Source) -> Recording:
        clock = None if self.fps is None else Clock(self.fps)
        if not isinstance(source, str | os.PathLike):
            return Recording("features", Series.of(source), clock=clock)
        path = Path(source)
        features, own = read_features(existing(path), self)
        return Recording(path.stem, Series.of(features), clock=clock or own)


def find_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    """The recordings in those files and folders, by name: the file's, or as much of its path as makes it unique."""
    found: list[Path] = []
    for path in paths:
        inside = recordings_under(path) if path.is_dir() else [existing(path)]
        if not inside:
            raise InputError(f"{path}: the folder holds no feature file ({', '.join(FEATURE_SUFFIXES)}) or video")
        found += inside
    found = list({path.resolve(): path for path in found}.values())
    shared = Path(os.path.commonpath([path.absolute().parent for path in found]))
    spellings = [
        [path.stem, *(p.relative_to(shared).as_posix() for p in (path.absolute().with_suffix(""), path.absolute()))]
        for path in found
    ]
    uses = Counter(name.casefold() for names in spellings for name in set(names))
    unique = (next((name for name in names if uses[name.casefold()] == 1), names[-1]) for names in spellings)
    return dict(zip(unique, found, strict=True))


def recordings_under(folder: Path) -> list[Path]:
    """The feature files at any depth; only those in features/, if the folder is laid out as a dataset."""
    inner = [path for path in folder.iterdir() if path.name.lower() == "features" and path.is_dir()]
    return [path for path in files_under((inner or [folder])[0], FEATURE_SUFFIXES) if path.stem.lower() != "readme"]
