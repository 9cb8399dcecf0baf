"""Arrays in NumPy's and MATLAB's files, read without running any code."""

import io
import pickle
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from segkit.core.arrays import check_size
from segkit.core.errors import InputError
from segkit.formats.files import reading

ARRAY_SUFFIXES = (".npy", ".npz", ".mat")
_MAPPED_FROM = 1 << 24  # bytes; a mapped file stays open, and a dataset may have thousands of small ones


def read_array(path: Path, key: str | None, likely: tuple[str, ...]) -> NDArray[Any]:
    """The array called `key`; else the file's only one; else the only one with a `likely` name, or the only matrix."""
    suffix = path.suffix.lower()
    with reading(path, f"a {suffix} file"):
        if suffix == ".npy":
            mapped = np.load(path, mmap_mode="c")  # a change to it stays in memory
            _check(mapped.shape, path)
            return np.asarray(mapped) if mapped.nbytes > _MAPPED_FROM else np.array(mapped)
        if suffix == ".npz":
            with np.load(path) as archive:
                shapes = {name: _stored_shape(archive.zip.open(f"{name}.npy")) for name in archive.files}
                return archive[_choose(path, shapes, key, likely)]
        from scipy import io as matlab_io
        from scipy import sparse

        if matlab_io.matlab.matfile_version(path)[0] == 2:
            raise InputError(f"{path}: MATLAB's v7.3 format is not read. Save it with '-v7'")
        name = _choose(path, {name: shape for name, shape, _ in matlab_io.whosmat(path)}, key, likely)
        array = matlab_io.loadmat(path, variable_names=[name])[name]
        array = array.toarray() if sparse.issparse(array) else array
        return array[0] if len(array) == 1 else array  # MATLAB has no vectors, only single rows


def read_records(path: Path) -> dict[str, dict[str, Any]]:
    """A dictionary of dictionaries that `np.save` pickled. Only arrays and plain values are let through."""
    with reading(path, "a dictionary of arrays"), path.open("rb") as file:
        _stored_shape(file)
        return {str(name): dict(record) for name, record in _ArraysOnly(file, encoding="latin1").load().item().items()}


def plain_values(pickled: bytes) -> Any:
    """The lists, text and numbers in a pickle. One that asks for anything but those or arrays is refused."""
    return _ArraysOnly(io.BytesIO(pickled), encoding="latin1").load()


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "_reconstruct": np.empty(0).__reduce__()[0], "scalar": np.float64(0).__reduce__()[0],
            "ndarray": _ArrayType, "dtype": np.dtype,
        }  # fmt: skip
        if module.partition(".")[0] != "numpy" or name not in allowed:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, and loading a file never runs code")
        return allowed[name]


class _ArrayType(np.ndarray):
    """Stands for ndarray in a pickle, which may name the type but not call it: that could wrap raw bytes as objects."""

    def __new__(cls, *arguments: Any) -> Any:
        raise pickle.UnpicklingError("it calls numpy.ndarray")


def _stored_shape(file: IO[bytes]) -> tuple[int, ...]:
    old = np.lib.format.read_magic(file) == (1, 0)
    return (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)[0]


def _choose(path: Path, shapes: dict[str, tuple[int, ...]], key: str | None, likely: tuple[str, ...]) -> str:
    arrays = [name for name, shape in shapes.items() if np.prod(shape) > 1]
    matrices = [name for name in arrays if sum(side > 1 for side in shapes[name]) > 1]
    guesses = [list(shapes), arrays, [name for name in arrays if name.lower() in likely], matrices]
    for names in [[name for name in shapes if name == key]] if key else guesses:
        if len(names) == 1:
            _check(shapes[names[0]], path)
            return names[0]
    held = ", ".join(f"{name} {shape}" for name, shape in shapes.items()) or "nothing"
    raise InputError(f"{path}: the file holds {held}. Choose an array with --key")


def _check(shape: tuple[int, ...], path: Path) -> None:
    sides = sorted(shape, reverse=True) or [1]  # which side counts frames is not known yet
    check_size(sides[0], int(np.prod(sides[1:], dtype=object)), path)
