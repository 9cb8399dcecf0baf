"""Array types, and the checks and row operations that features go through."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segkit.core.errors import InputError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

MAX_FRAMES = 20_000_000
MAX_DIMS = 100_000
MAX_VALUES = 2_000_000_000
_BLOCK_VALUES = 1 << 20
_TILE = 352


def check_size(frames: int, dims: int, source: object) -> None:
    """Refuse input past the stated limits."""
    if frames > MAX_FRAMES or dims > MAX_DIMS or frames * dims > MAX_VALUES:
        raise InputError(
            f"{source}: {frames:,} frames x {dims:,} dimensions is past the limit of {MAX_FRAMES:,} frames, "
            f"{MAX_DIMS:,} dimensions and {MAX_VALUES:,} values. Subsample or split it"
        )


def as_features(values: ArrayLike, source: object = "features", finite: bool = True) -> Floats:
    """`values` as a C-ordered (frames, dims) float array, which by default must be finite. A vector is one channel."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{source}: every frame needs the same number of values") from error
    if array.dtype.kind not in "fiub":
        raise InputError(f"{source}: features must be real numbers, not {array.dtype}")
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{source}: expected a non-empty frames x dimensions array, got shape {array.shape}")
    check_size(array.shape[0], array.shape[1], source)
    array = np.ascontiguousarray(array, dtype=np.float32 if array.dtype == np.float32 else np.float64)
    for rows in row_blocks(*array.shape) if finite else ():
        if not np.isfinite(array[rows]).all():
            row, column = np.argwhere(~np.isfinite(array[rows]))[0]
            raise InputError(
                f"{source}: NaN or infinite value in row {rows.start + row}, column {column} (counted from 0). "
                "Fill or remove it"
            )
    return array


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices that cut a rows x columns matrix into pieces of a few megabytes."""
    step = max(1, _BLOCK_VALUES // columns)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def tiles(side: int, upper: bool) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of squares that fit the cache and cover a square matrix, or its `upper` triangle."""
    edges = [slice(start, min(start + _TILE, side)) for start in range(0, side, _TILE)]
    return ((rows, columns) for i, rows in enumerate(edges) for columns in edges[i * upper :])


def is_whole(values: Floats) -> bool:
    return bool(np.array_equal(np.floor(values), values))


def side_by_side(columns: Sequence[Floats]) -> Floats:
    """The columns as a C-ordered matrix. Blocks of rows stay in the cache, and threads share them."""
    matrix = np.empty((len(columns[0]), len(columns)), np.result_type(*{column.dtype for column in columns}))

    def fill(rows: slice) -> None:
        matrix[rows] = np.array([column[rows] for column in columns]).T

    step = max(1024, (1 << 17) // len(columns))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
        list(threads.map(fill, (slice(start, start + step) for start in range(0, len(matrix), step))))
    return matrix


def unit_rows(matrix: Floats) -> NDArray[np.float32]:
    """Rows scaled to length 1. All-zero rows stay zero, so their cosine with anything is 0."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))
    return (matrix / np.where(lengths > 0, lengths, 1.0)[:, None]).astype(np.float32)


def renumber(labels: ArrayLike) -> Ints:
    """Labels as 0, 1, ... in order of first appearance."""
    _, first, inverse = np.unique(np.asarray(labels), return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def z_scored(features: Floats) -> NDArray[np.float32]:
    """Columns with mean 0 and deviation 1 over the rows that are not all zero. Those stay zero."""
    live = np.count_nonzero(features, axis=1) > 0
    if not live.any():
        return np.zeros(features.shape, np.float32)
    spread = features[live].std(axis=0)
    return ((features - features[live].mean(axis=0)) / np.where(spread > 0, spread, 1) * live[:, None]).astype("f4")


def principal_axes(rows: Floats, count: int) -> Floats:
    """Nearly the span of the `count` leading principal axes of centred rows, by subspace iteration."""
    axes: Floats = np.random.default_rng(0).standard_normal((rows.shape[1], count), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(rows.T @ (rows @ axes))[0]
    return axes


def squared_distances(rows: Floats) -> Floats:
    """Between each two rows."""
    products = rows @ rows.T
    squares = products.diagonal().copy()
    products *= -2
    products += squares
    products += squares[:, None]
    return np.maximum(products, 0, out=products)
