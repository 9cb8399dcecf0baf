"""Which cells of a cost matrix a path may use, and whether they fit in memory."""

import os
from numbers import Integral

import numpy as np

from segkit.core.arrays import Ints
from segkit.core.errors import InputError, UsageError

STRIP = 32
"""Rows are worked on this many at a time."""


def columns(n: int, m: int, band: int | None) -> tuple[Ints, Ints]:
    """Each row's first column and the one after its last: the slanted diagonal, widened by `band` to either side.

    The diagonal is a path itself, so every band holds one. For equal lengths this is |i - j| <= band.
    """
    if band is None:
        return np.zeros(n, np.int64), np.full(n, m, np.int64)
    if not isinstance(band, Integral) or band < 0:
        raise UsageError(f"band must be a whole number of frames from 0, not {band!r}")
    rows, reach = np.arange(n, dtype=np.int64), min(int(band), m)
    return np.maximum(rows * m // n - reach, 0), np.minimum(-(-(rows + 1) * m // n) + reach, m)


def refuse_oversize(n: int, m: int, needed: float, available: float | None = None) -> None:
    """Raise if `needed` is more than is `available`, by default in bytes of memory."""
    if needed > (available or _memory()):
        raise InputError(
            f"aligning {n:,} with {m:,} frames is too large for memory. "
            "Pass a band, or a narrower one, such as band=200 (--band 200); or subsample"
        )


def _memory() -> float:
    return 0.7 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 8e9
