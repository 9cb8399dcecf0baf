"""A kernel's rows used as distributions over frames."""

import numpy as np

from segkit.core.arrays import Floats, Ints, row_blocks
from segkit.core.contracts import Kernel
from segkit.core.pooling import pooled, run_means
from segkit.core.recording import Series


def for_k(kernel: Kernel, k: int) -> Kernel:
    """The kernel as it applies to a recording of `k` actions."""
    return kernel.for_k(k) if hasattr(kernel, "for_k") else kernel


def distributions(kernel: Kernel, series: Series, frames: Ints) -> Floats:
    """The block among `frames`, with rows that sum to 1. An all-zero row becomes uniform."""
    block = np.asarray(kernel.block(series, frames, frames), dtype=np.float32)
    block = block + np.float32(1e-20) * (block.max(axis=1, keepdims=True) + np.float32(1e-10))
    return block / block.sum(axis=1, keepdims=True)


def average(kernel: Kernel, series: Series, matrix: Floats) -> Floats:
    """Each row of `matrix` replaced by the mean of all rows, weighted by the kernel."""
    with_ones = np.column_stack([matrix, np.ones(len(matrix), matrix.dtype)])
    sums = kernel.product(series, with_ones) if hasattr(kernel, "product") else _product(kernel, series, with_ones)
    return (sums[:, :-1] / np.where(sums[:, -1:] > 0, sums[:, -1:], 1)).astype(np.float32, copy=False)


def _product(kernel: Kernel, series: Series, matrix: Floats) -> Floats:
    short, bounds = pooled(series, f"the {type(kernel).__name__.lower()} kernel")
    matrix, everyone = run_means(matrix, bounds), np.arange(len(short))
    sums = [kernel.block(short, everyone[rows], everyone) @ matrix for rows in row_blocks(len(short), len(short))]
    return np.repeat(np.concatenate(sums), np.diff(bounds), axis=0)
