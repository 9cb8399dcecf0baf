"""Reading and writing feature files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from segkit.core.arrays import Floats, as_features
from segkit.core.clock import Clock
from segkit.core.errors import InputError, unknown
from segkit.formats.arrays import ARRAY_SUFFIXES, read_array
from segkit.formats.cells import csv_text
from segkit.formats.column_roles import clock_in, roles_of
from segkit.formats.files import replacing
from segkit.formats.numeric import Columns, read_columns
from segkit.formats.table import read_table

FEATURE_SUFFIXES = (".txt", *ARRAY_SUFFIXES, ".csv", ".tsv", ".dat", ".xlsx")
WRITTEN_SUFFIXES = (".npy", ".csv", ".tsv", ".txt")


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What settles a feature file that can be read in more than one way."""

    decimal: Literal[".", ","] | None = None
    time_column: str | None = None
    """A name, a position from 1, or "none" to take no unnamed column for the time."""
    key: str | None = None
    """The array or sheet, in a file that holds several."""
    transpose: bool = False
    """Whether frames are the file's columns."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise unknown("decimal mark", self.decimal, ["'.'", "','"])


class FeatureFile(NamedTuple):
    features: Floats
    clock: Clock | None
    """If the file has a time column."""
    channels: tuple[str, ...] | None
    """If a header names the features."""


def read_features(path: Path, options: FileOptions | None = None) -> FeatureFile:
    options = options or FileOptions()
    stored = path.suffix.lower() in ARRAY_SUFFIXES
    if stored:
        array = read_array(path, options.key, ("features", "feature", "feats", "feat", "x", "data"))
        columns = Columns(as_features(array.T if options.transpose else array, path))
    else:
        columns = read_columns(read_table(path, options.key), options.decimal)
        columns = Columns(columns.values.T) if options.transpose else columns
    roles = roles_of(path, columns, options.time_column, stored)
    if len(roles) == columns.values.shape[1]:
        raise InputError(f"{path}: its columns only count frames or give times or labels; no feature is left")
    clock = clock_in(path, columns, roles, options.time_column)
    features = as_features(np.delete(columns.values, list(roles), axis=1) if roles else columns.values, path)
    names = tuple(
        " ".join(name.casefold().lstrip("#'").split()) for i, name in enumerate(columns.names or []) if i not in roles
    )
    return FeatureFile(features, clock, names or None)


def write_features(
    path: Path, features: Floats, seconds: Floats | None = None, channels: Sequence[str] | None = None
) -> None:
    """Save frames x dims as .npy or as text. A .csv or .tsv file also holds each row's `seconds`, and the names."""
    delimiter = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower(), " ")
    with replacing(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".npy":
            np.save(file, features)
        elif (seconds is None and channels is None) or delimiter == " ":
            np.savetxt(file, features, "%.9g", delimiter)
        else:
            times = [] if seconds is None else [seconds]
            names = ["time_s"] * len(times) + list(channels or (f"f{i}" for i in range(features.shape[1])))
            file.write(csv_text([names], delimiter).encode())
            np.savetxt(file, np.column_stack([*times, features]), "%.9g", delimiter)
