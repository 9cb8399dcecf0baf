"""Writing feature files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from segkit.core.arrays import Floats
from segkit.formats.cells import csv_text
from segkit.formats.files import replacing

WRITTEN_SUFFIXES = (".npy", ".csv", ".tsv", ".txt")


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
