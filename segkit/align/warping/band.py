"""Which cells of a cost matrix a path may use, and whether they fit in memory."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from segkit.core.arrays import Ints
from segkit.core.errors import InputError, UsageError

STRIP = 32
"""Rows are worked on this many at a time."""

Bands = int | Sequence[int | None] | Ints | None
"""One band for all pairs of a batch, or one for each."""


def columns(n: int, m: int, band: int | None) -> tuple[Ints, Ints]:
    """Each row's first column and the one after its last: the slanted diagonal, widened by `band` to either side.

    The diagonal is a path itself, so every band holds one. For equal lengths this is |i - j| <= band.
    """
    return _around_diagonal(np.arange(n, dtype=np.int64), n, m, _reach(band, m))


@dataclass(frozen=True)
class Cells:
    """The cells that each pair of a batch may use.

    Attributes:
        rows: (batch,) the frames of each x.
        lows: (batch, most rows) each row's first column. Rows of padding repeat a pair's last row.
        highs: The same for the column after each row's last.
        offsets: (batch, strips) the column at which each strip's stored costs start.
        width: The most columns that any strip spans.
    """

    rows: Ints
    lows: Ints
    highs: Ints
    offsets: Ints
    width: int

    @classmethod
    def of(cls, x_lengths: Ints, y_lengths: Ints, bands: Bands, packed: bool = False) -> Cells:
        """For pairs of those lengths. If `packed`, each strip's costs start at its first usable column."""
        n, m, most_rows = x_lengths[:, None], y_lengths[:, None], int(x_lengths.max())
        each = bands.tolist() if hasattr(bands, "tolist") else bands  # type: ignore[union-attr]
        if not isinstance(each, Sequence):
            each = [each]
        elif len(each) != len(n):
            raise UsageError(f"band must be one number, or one for each of the {len(n)} pairs, not {len(each)}")
        widest = int(y_lengths.max())
        reaches = np.array([_reach(band, widest) for band in each])[:, None]
        lows, highs = _around_diagonal(np.minimum(np.arange(most_rows), n - 1), n, m, reaches)
        tops = np.arange(0, most_rows, STRIP)
        starts, ends = lows[:, tops], highs[:, np.minimum(tops + STRIP, most_rows) - 1]
        return cls(x_lengths, lows, highs, np.ascontiguousarray(starts * packed), int((ends - starts).max()))

    @property
    def strips(self) -> int:
        return self.offsets.shape[1]

    @property
    def swept(self) -> int:
        """The most cells that the wavefronts pass, those beside the band included."""
        return self.offsets.size * STRIP * (self.width + STRIP)


def refuse_oversize(n: int, m: int, needed: float, available: float | None = None) -> None:
    """Raise if `needed` is more than is `available`, by default in bytes of memory."""
    if needed > (available or _memory()):
        raise InputError(
            f"aligning {n:,} with {m:,} frames is too large for memory. "
            "Pass a band, or a narrower one, such as band=200 (--band 200); or subsample"
        )


def _around_diagonal(rows: Ints, n: int | Ints, m: int | Ints, reach: int | Ints) -> tuple[Ints, Ints]:
    first, after_last = rows * m // n, -(-(rows + 1) * m // n)
    return np.maximum(first - reach, 0), np.minimum(after_last + reach, m)


def _reach(band: Any, widest: int) -> int:
    if band is not None and (not isinstance(band, int | np.integer) or band < 0):
        raise UsageError(f"band must be a whole number of frames from 0, not {band!r}")
    return widest if band is None else min(int(band), widest)


@cache
def _memory() -> float:
    return 0.7 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else 8e9
