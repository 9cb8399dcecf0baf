"""A table's own frame numbers and times."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from segkit.core.arrays import Floats, Ints, check_size, is_whole
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.gaps import interpolated
from segkit.formats.cells import SECONDS_IN, unit_in
from segkit.formats.recordings.columns import Column

_DAY = 86_400
_EPOCH_SECONDS = (6e8, 2.5e9)  # from 1989 to 2049


def frame_numbers(source: object, column: Column, locate: Callable[[int], str]) -> Ints:
    """The rows' frames, from 0. Samples count from the first row, and so do frames that start at 1."""
    values = column.values
    if (wrong := np.flatnonzero(~(np.diff(values, prepend=min(values[0], 0) - 1) > 0))).size:
        raise InputError(
            f"{source}, {locate(int(wrong[0]))}: the frame number in {column.title} is missing, repeats or goes back. "
            "Sort the rows, and give each recording a file of its own"
        )
    counts_from_first_row = values[0] == 1 or values[0] < 0 or column.key.startswith("sample")
    frames = values - values[0] * counts_from_first_row
    check_size(int(frames[-1]), 1, source)
    return frames.astype(np.int64)


def best_time_column(columns: Sequence[Column]) -> Column:
    """Of several, one that changes and whose unit is known, and then the finest. A time of day gets its date."""
    if len(columns) == 1:
        return columns[0]
    distinct = {one: len(np.unique(one.values)) for one in columns}
    best = min(
        columns, key=lambda one: (distinct[one] == 1, one.kind != "moment" and not unit_in(one.key), -distinct[one])
    )
    dates = [one for one in columns if one is not best and one.kind == "moment" and is_whole(one.values / _DAY)]
    is_time_of_day = best.kind == "moment" and np.nanmax(best.values) < _DAY
    if not (dates and is_time_of_day):
        return best
    return replace(best, values=dates[0].values + best.values * (60 if best.may_be_hours else 1), may_be_hours=False)


def unit_of(column: Column, given: str | None) -> str | None:
    """The unit that the user or the name gives, or in which the values are dates since 1970. Else seconds, except
    that whole numbers more than 1 apart are the ticks of an unknown clock."""
    if column.kind == "moment":  # for one like 12:59, the user gives the unit of its last part
        return given if column.may_be_hours else "s"
    if stated := given or unit_in(column.key):
        return stated
    known = column.values[np.isfinite(column.values)]
    if epoch := next((unit for unit in ("s", "ms", "us", "ns") if _is_epoch(known[0] * SECONDS_IN[unit])), None):
        return epoch
    return None if len(known) > 1 and is_whole(known) and np.diff(known).mean() > 1 else "s"


def clock_of(
    source: object, column: Column, unit: str, frames: Ints | None, locate: Callable[[int], str]
) -> Clock | None:
    """The clock that a time column gives. Dates and times of day count from the first row."""
    times: Floats = column.values.astype(np.float64)
    times = times if np.isfinite(times).all() else interpolated(times, np.isfinite(times))
    if column.kind == "moment" and times.max() < (day := _DAY / SECONDS_IN[unit]):  # times of day start again
        times = times + day * np.append(0, np.cumsum(np.diff(times) < -day / 2))
    if (back := np.flatnonzero(np.diff(times) < 0)).size:
        raise InputError(f"{source}, {locate(int(back[0]) + 1)}: the time in {column.title} goes back. Sort the rows")
    if times[-1] == times[0]:
        return None
    is_dated = column.kind == "moment" or _is_epoch(times[0] * SECONDS_IN[unit])
    seconds = (times - times[0] * is_dated) * SECONDS_IN[unit]
    if frames is None and np.diff(seconds).all():
        return Clock.from_times(seconds)
    return _spread(np.arange(len(seconds)) if frames is None else frames, seconds)


def _spread(frames: Ints, seconds: Floats) -> Clock:
    """The clock of frames of which only some have a time of their own: others are skipped, or share a coarse stamp."""
    is_new = np.append(True, np.diff(seconds) > 0)
    stamped, stamps = frames[is_new], seconds[is_new]
    step = float(np.median(np.diff(stamps) / np.diff(stamped)))
    every = np.arange(frames[-1] + 2)
    beyond = every - every.clip(stamped[0], stamped[-1])
    return Clock(1 / step, np.interp(every, stamped, stamps) + beyond * step)


def _is_epoch(seconds: float) -> bool:
    return _EPOCH_SECONDS[0] < seconds < _EPOCH_SECONDS[1]
