"""The columns of a feature table that are no features: an index, the time, labels."""

import re
from pathlib import Path

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.formats.cells import ticks_per_second
from segkit.formats.numeric import Columns
from segkit.formats.table import key

_INDEX = re.compile(r"unnamed \d+|(frame|sample|row)s?( ?(id|idx|index|no|nr|num|number))?|index|idx|id|no|nr|[in]|")
_TIME = re.compile(r"(.* )?(t|time ?stamps?|times?|elapsed|seconds|secs?|millis|milliseconds|ms)( .*)?|s")
_LABELS = re.compile(r"(labels?|class|ground ?truth|gt|activity|action)( id)?")
_DAY = 86_400
_ENOUGH_TO_TELL = 12  # by chance, fewer rows than this might rise all the way


def roles_of(path: Path, columns: Columns, time_column: str | None, stored: bool) -> dict[int, str]:
    """For each column that is no feature, whether it is an index, the time or the labels."""
    values = columns.values
    names = [key(name) for name in columns.names or []]
    roles = dict.fromkeys(columns.moments, "time")
    if time_column not in (None, "none"):
        places = {**{str(i + 1): i for i in range(values.shape[1])}, **{name: i for i, name in enumerate(names)}}
        if key(str(time_column)) not in places:
            raise InputError(f"{path}: no column '{time_column}'. Give its name, or its position from 1")
        roles = {places[key(str(time_column))]: "time", **roles}
    for i, name in enumerate(names):
        if _LABELS.fullmatch(name):
            note(f"{path.name}: column '{name}' holds labels; left out")
            roles.setdefault(i, "labels")
        elif _INDEX.fullmatch(name) and (len(name) > 2 or (_rises(values[:, i]) and not (values[:, i] % 1).any())):
            roles.setdefault(i, "index")
        elif name in ("time", "timestamp", "time s") or (
            time_column is None and _TIME.fullmatch(name) and _rises(values[:, i]) and (i < 2 or len(name) > 2)
        ):
            roles.setdefault(i, "time")
    for i in range(min(2, values.shape[1] - 1) if time_column is None else 0):  # an index, then perhaps the time
        role = roles.get(i) or _unnamed_role(path, values[:, i], i, stored, "time" in roles.values())
        if role is None:
            break
        roles[i] = role
    last = values.shape[1] - 1  # where loggers also put a counter
    spare = time_column is None and not stored and last not in roles and last - len(roles) > 1
    if spare and _evenly(values[:, last]) and not (values[:, last] % 1).any():
        role = _unnamed_role(path, values[:, last], last, stored, timed=False)
        roles |= {last: role} if role else {}
    return roles


def _evenly(column: Floats) -> bool:
    steps = np.diff(column)
    return len(column) >= _ENOUGH_TO_TELL and bool(steps.max() < 1.5 * steps.min())


def _rises(column: Floats) -> bool:
    return bool((np.diff(column) >= 0).all() and column[-1] > column[0])


def _unnamed_role(path: Path, column: Floats, place: int, stored: bool, timed: bool) -> str | None:
    steps = np.diff(column)
    if len(steps) < 3 or steps.min() <= 0:
        return None
    if (steps == 1).all() and column[0] % 1 == 0:
        role = "index"
    elif stored or timed or len(column) < _ENOUGH_TO_TELL:
        return None
    elif _evenly(column):
        role = "time" if (column % 1).any() else "index"
    else:
        raise InputError(
            f"{path}: column {place + 1} only ever rises, so it may be the time. "
            f"Pass --time-column {place + 1} if it is, or --time-column none if it is a feature"
        )
    note(f"{path.name}: column {place + 1} rises evenly; taken for the {role} (--time-column none keeps it)")
    return role


def clock_in(path: Path, columns: Columns, roles: dict[int, str], time_column: str | None) -> Clock | None:
    """The clock that the best of the time columns gives."""
    times = [i for i, role in roles.items() if role == "time"]
    if time_column is None and len(times) > 1:  # one that has a unit, then the finest: not a date
        times.sort(key=lambda i: (_unit(columns, i) is None, -len(np.unique(columns.values[:, i]))))
    return _clock(path, columns, times[0]) if times else None


def _unit(columns: Columns, place: int) -> float | None:
    return 1.0 if place in columns.moments else ticks_per_second(key(columns.names[place]) if columns.names else "")


def _clock(path: Path, columns: Columns, place: int) -> Clock | None:
    times = columns.values[:, place].astype(np.float64)
    if place in columns.moments and times.max() < _DAY:  # times of day start again at midnight
        times = times + _DAY * np.append(0, np.cumsum(np.diff(times) < -_DAY / 2))
    if (back := np.flatnonzero(np.diff(times) < 0)).size:
        raise InputError(f"{path}: the time goes backwards in row {back[0] + 1} (counted from 0). Sort the rows")
    if times[-1] == times[0]:
        return None
    unit = _unit(columns, place)
    if unit is None and not (times % 1).any() and np.diff(times).mean() > 1:
        note(f"{path.name}: the time column names no unit, so no seconds are given. Add it, as in time_ms or time_ns")
        return None
    dated = place in columns.moments or times[0] > 1e8  # count from the first frame, not from midnight or 1970
    times = (times - times[0] * dated) / (unit or 1)
    if not np.diff(times).all():  # stamps coarser than the frames
        starts = np.flatnonzero(np.append(True, np.diff(times) > 0))
        return Clock(float(starts[-1] / (times[-1] - times[0])))
    return Clock.from_times(times)
