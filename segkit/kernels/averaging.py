"""A kernel's rows used as distributions over frames."""

import numpy as np

from segkit.core.arrays import Floats, Ints, tiles
from segkit.core.contracts import Kernel
from segkit.core.pooling import pooled, run_means
from segkit.core.recording import Series


def for_k(kernel: Kernel, k: int) -> Kernel:
    """The kernel as it applies to a recording of `k` actions."""
    return kernel.for_k(k) if hasattr(kernel, "for_k") else kernel


def distributions(kernel: Kernel, series: Series, frames: Ints) -> Floats:
    """The block among `frames`, with rows that sum to 1. An all-zero row becomes uniform."""
    block = np.asarray(kernel.block(series, frames, frames), dtype=np.float32)
    totals = block @ np.ones(len(frames), np.float32)
    floors = np.float32(1e-20) * (totals + np.float32(1e-10))
    return (block + floors[:, None]) * (1 / (totals + len(frames) * floors))[:, None]


def average(kernel: Kernel, series: Series, matrix: Floats) -> Floats:
    """Each row of `matrix` replaced by the mean of all rows, weighted by the kernel."""
    with_ones = np.column_stack([matrix, np.ones(len(matrix), matrix.dtype)])
    sums = kernel.product(series, with_ones) if hasattr(kernel, "product") else _product(kernel, series, with_ones)
    return (sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], 1)).astype(np.float32, copy=False)


def _product(kernel: Kernel, series: Series, matrix: Floats) -> Floats:
    short, bounds = pooled(series, f"the {type(kernel).__name__.lower()} kernel")
    matrix, everyone = run_means(matrix, bounds), np.arange(len(short))
    sums, is_symmetric = np.zeros_like(matrix), getattr(kernel, "symmetric", False)
    for rows, columns in tiles(len(short), upper=is_symmetric):
        block = kernel.block(short, everyone[rows], everyone[columns])
        sums[rows] += block @ matrix[columns]
        if is_symmetric and rows != columns:
            sums[columns] += block.T @ matrix[rows]
    return np.repeat(sums, np.diff(bounds), axis=0)
