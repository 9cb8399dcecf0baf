"""Named columns, whether from a file or a DataFrame, and the numbers in them."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from segkit.core.arrays import Floats, check_size
from segkit.core.errors import InputError
from segkit.formats.cells import MISSING, decimal_mark, is_moment, is_value, moment, value
from segkit.formats.table import key

_SAMPLED_CELLS = 50
_TWO_PARTS = re.compile(r"\d\d?:\d\d")
_CLOCK_TIME = re.compile(r"(\d+:)?\d+:\d\d([.,]\d+)?")


@dataclass(frozen=True, eq=False)
class Column:
    """A column's values, with NaN where one is missing. Moments are in seconds; text is all NaN."""

    name: str
    position: int
    kind: Literal["number", "moment", "text"]
    values: Floats
    may_be_hours: bool = False
    """Whether its moments are like 12:59, which may be minutes and seconds or a time of day."""

    @property
    def key(self) -> str:
        return key(self.name)

    @property
    def title(self) -> str:
        """What messages call it."""
        return self.name or f"column {self.position + 1}"


@dataclass(frozen=True, eq=False)
class Columns:
    """A pandas DataFrame, the decimal mark of any numbers that are still text, and where in its file a row is."""

    frame: Any
    decimal: str | None = None
    locate: Callable[[int], str] = "row {}".format

    @classmethod
    def of(cls, frame: Any, decimal: str | None = None) -> Columns:
        """From a DataFrame of pandas or polars. An index that has a name, or holds times, is one more column."""
        frame = frame if hasattr(frame, "index") else frame.to_pandas()
        frame = frame.to_frame() if frame.ndim == 1 else frame
        holds_times = frame.index.dtype.kind in "mM"
        if holds_times and frame.index.name is None:
            frame = frame.rename_axis("time")
        if any(name is not None for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        return cls(frame, decimal)

    def transposed(self) -> Columns:
        """With the rows as columns. A first column of text becomes the names."""
        first = self.frame.iloc[:, 0]
        has_names = not any(is_value(str(cell)) for cell in first.head(_SAMPLED_CELLS))
        frame = (self.frame.iloc[:, 1:] if has_names else self.frame).T.reset_index(drop=True).infer_objects()
        frame.columns = first.tolist() if has_names else [""] * len(first)
        return replace(self, frame=frame, locate="frame {}".format)

    @property
    def names(self) -> list[str]:
        """The columns' names. Those that pandas gives to columns without one count as none."""
        names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in self.frame.columns]
        names = ["" if name.startswith("Unnamed: ") else " ".join(name.lstrip("'").split()) for name in names]
        given = list(filter(None, names))
        return [""] * len(names) if given == [str(i) for i in range(len(given))] else names

    def read(self, source: object) -> list[Column]:
        """Every column's values. A cell that is no value, in a column of values, is an error that names it."""
        if not self.frame.size:
            raise InputError(f"{source}: the table is empty")
        check_size(len(self.frame), self.frame.shape[1], source)
        named = zip(self.names, self.frame.items(), strict=True)
        return [self._read(source, name, position, cells) for position, (name, (_, cells)) in enumerate(named)]

    def _read(self, source: object, name: str, position: int, cells: Any) -> Column:
        if cells.dtype.kind in "fiub":
            single = cells.dtype == np.float32
            return Column(
                name, position, "number", cells.to_numpy(np.float32 if single else np.float64, na_value=np.nan)
            )
        if cells.dtype.kind in "mM":
            return Column(name, position, "moment", _elapsed(cells))

        try:
            codes, distinct = cells.factorize()
        except TypeError:
            raise InputError(f"{source}: column {name} holds lists. Give each value a column of its own") from None
        texts = distinct.astype(str).str.strip()
        is_missing = np.asarray(texts.str.casefold().isin(MISSING))
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        sampled = np.flatnonzero(~is_missing)[:: len(texts) // _SAMPLED_CELLS + 1]
        sample = texts[sampled].tolist()
        if 2 * counts[sampled] @ np.array([is_value(cell) for cell in sample], int) <= counts[sampled].sum():
            return Column(name, position, "text", np.full(len(cells), np.nan))

        are_moments = 2 * sum(map(is_moment, sample)) > len(sample)
        mark = self.decimal or decimal_mark(sample, source) or "."
        values = _moments(texts.where(~is_missing)) if are_moments else _numbers(texts, mark)
        column = Column(name, position, "moment" if are_moments else "number", np.append(values, np.nan)[codes])
        if (
            are_moments
            and all(map(_TWO_PARTS.fullmatch, sample))
            and 60 <= np.nanmin(values) <= np.nanmax(values) < 1440
        ):
            column = replace(column, may_be_hours=True)
        if are_moments and np.isnan(values).all():
            return replace(column, kind="text")
        if (bad := np.flatnonzero(np.isnan(values) & ~is_missing)).size:
            where = f"{self.locate(int(np.argmax(codes == bad[0])))}, column {column.title.removeprefix('column ')}"
            raise InputError(f"{source}, {where}: '{texts[bad[0]]}' is no {column.kind}. Correct it, or empty the cell")
        return column


def _numbers(texts: Any, mark: str) -> Floats:
    import pandas as pd

    values = np.full(len(texts), np.nan)
    if mark == ".":
        values[:] = pd.to_numeric(texts.str.rstrip("% "), errors="coerce").astype(float)
    rest = np.flatnonzero(np.isnan(values))
    values[rest] = [value(cell, mark) for cell in texts[rest].tolist()]
    return values


def _moments(texts: Any) -> Floats:
    """Seconds, from times of day or from dates. Of a day-first and a month-first reading, the shorter span counts."""
    import pandas as pd

    first = texts.dropna()[0]
    if _CLOCK_TIME.fullmatch(first):
        return np.array([moment(cell) if _CLOCK_TIME.fullmatch(cell) else np.nan for cell in texts.fillna("").tolist()])
    if "day" in first:
        return _elapsed(pd.Series(pd.to_timedelta(texts, errors="coerce")))
    if first[:4].isdecimal():
        iso = texts.str.replace(r"^(\d+)[./](\d+)[./]", r"\1-\2-", regex=True).str.replace(
            r" ?(UTC|GMT)$", "", regex=True
        )
        return _elapsed(pd.Series(pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce")))
    with warnings.catch_warnings(action="ignore"):
        dates = [pd.to_datetime(texts, dayfirst=order, utc=True, errors="coerce") for order in (False, True)]
    readings = [_elapsed(pd.Series(one)) for one in dates]
    return min(readings, key=lambda seconds: (np.isnan(seconds).sum(), np.nansum(np.abs(np.diff(seconds)))))


def _elapsed(times: Any) -> Floats:
    return (times - times.min()).dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
