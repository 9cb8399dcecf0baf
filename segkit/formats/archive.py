"""The file of a fitted model: a NumPy archive with a JSON header, which loads without running code."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib.npyio import NpzFile

from segkit.core.errors import InputError
from segkit.formats.files import reading, replacing


@dataclasses.dataclass(frozen=True)
class Archive:
    """One kind of model file.

    Attributes:
        name: What its header gives as the format.
        version: The one that is written. Earlier ones are read too.
        title: What errors call it.
    """

    name: str
    version: int
    title: str

    def write(self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        """Write the file, whole or not at all."""
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, header=json.dumps({"format": self.name, "version": self.version, **header}), **arrays)

    @contextmanager
    def opened(self, path: Path) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
        """The file's header and arrays. Whatever fails inside the block is reported as a fault of the file."""
        with reading(path, self.title), path.open("rb") as file, NpzFile(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].item())
            if header["format"] != self.name:
                raise InputError(f"{path}: not {self.title}, but a file of the kind '{header['format']}'")
            if header["version"] > self.version:
                raise InputError(f"{path}: written by a newer segkit. Upgrade segkit to open it")
            yield header, arrays


def flattened(value: Any, arrays: dict[str, np.ndarray], key: str = "model") -> Any:
    """Nested dataclasses as JSON data. Each array is put in `arrays`, and its key stands in its place."""
    if isinstance(value, np.ndarray):
        arrays[key] = value
        return key
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {name: flattened(item, arrays, f"{key}/{name}") for name, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def restored(kind: Any, data: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The value of the type `kind` that was `flattened`. The types come from the code, never from the file."""
    if isinstance(kind, UnionType) and isinstance(data, dict):
        (kind,) = (one for one in get_args(kind) if data.keys() == get_type_hints(one).keys())
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        kinds = get_type_hints(kind)
        return kind(**{name: restored(kinds[name], item, arrays) for name, item in data.items()})
    if get_origin(kind) is dict:
        return {name: restored(get_args(kind)[1], item, arrays) for name, item in data.items()}
    if isinstance(data, str) and kind is not str:
        return arrays[data]
    return tuple(data) if isinstance(data, list) else data
