"""Which columns are channels, and which give the time, count frames, or hold labels or text.

A column is set aside only if its name and its values agree. Where they leave a doubt, the user is asked.
"""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from segkit.core.arrays import Floats, is_whole
from segkit.core.errors import InputError
from segkit.formats.cells import SECONDS_IN
from segkit.formats.input_file import FileOptions
from segkit.formats.recordings.columns import Column
from segkit.formats.table import key

Role = Literal["channel", "time", "frames", "counter", "labels", "text", "empty", "not chosen"]

_NUMBER = r"( ?(id|idx|index|no|nr|num|number|count))?"
_FRAMES = re.compile(rf"(frame|sample)s?{_NUMBER}|time frames?")
_COUNTER = re.compile(rf"(row|packet|seq|sequence|counter){_NUMBER}|index|idx|id|no|nr|[in]|level 0")
_UNITS = "|".join(SECONDS_IN)
_CLOCK_UNITS = "|".join(unit for unit, seconds in SECONDS_IN.items() if seconds <= 1 or len(unit) > 3)
_TIME = re.compile(rf"(time ?stamps?|date ?time|times?|zeit|temps|tiempo|tijd|elapsed)( ({_UNITS}))?|t ({_UNITS})")
_MAYBE_TIME = re.compile(rf"(.* )?(time ?stamps?|times?|elapsed|epoch|date)( .*)?|ts?|{_CLOCK_UNITS}")
_SURELY_TIME = re.compile(r"(.* )?(time ?stamps?|elapsed|epoch)( .*)?")
_LABELS = re.compile(r"(labels?|class|ground ?truth|gt)( id)?")
_MAYBE_LABELS = re.compile(r"(activity|action|behaviou?r)( (id|label|code))?")
ENOUGH_TO_TELL = 12  # by chance, fewer rows than this might rise all the way


def roles_of(source: object, columns: Sequence[Column], options: FileOptions) -> list[Role]:
    """The role of each column. `options.time_column` and `options.columns` have the last word."""
    roles = [_by_name_and_values(column) for column in columns]
    clocks = [one for one, role in zip(columns, roles, strict=True) if role == "time"]
    if any(
        one.kind == "number" and _TIME.fullmatch(one.key) for one in clocks
    ):  # beside it, Exposure time is a channel
        for one in clocks:
            if one.kind == "number" and not (_TIME.fullmatch(one.key) or _SURELY_TIME.fullmatch(one.key)):
                roles[one.position] = "channel"
    chosen = positions(source, [column.name for column in columns], options.columns or ())
    if options.time_column is not None:
        roles = ["channel" if role == "time" and options.time_column == "none" else role for role in roles]
        roles = ["not chosen" if role == "time" else role for role in roles]
        if options.time_column != "none":
            (position,) = positions(source, [column.name for column in columns], [options.time_column])
            if roles[position] in ("text", "empty"):
                raise InputError(f"{source}: {columns[position].title} holds no numbers, dates or times of day")
            roles[position] = "time"
    if chosen:
        roles = ["not chosen" if role == "channel" else role for role in roles]
        for position in chosen:
            if roles[position] in ("text", "empty"):
                raise InputError(f"{source}: {columns[position].title} holds no numbers, so it cannot be a channel")
            roles[position] = "channel"
    elif options.time_column is None:
        _settle_rising_columns(source, columns, roles)
    if "channel" not in roles:
        raise InputError(f"{source}: its columns only count frames or give times, labels or text. Pass --columns")
    return roles


def positions(source: object, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where the wanted columns are. Each is given by its name, in any letter case, or by its position from 1."""
    known = {str(i + 1): i for i in range(len(names))}
    known |= {spelled: i for spell in (key, str) for i, name in enumerate(names) if (spelled := spell(name))}
    if strange := [name for name in map(str, wanted) if name not in known and key(name) not in known]:
        listed = ", ".join(filter(None, names[:30])) or f"1 to {len(names)}"
        raise InputError(f"{source}: no column '{strange[0]}'. Give a position from 1, or one of: {listed}")
    return [known[name] if name in known else known[key(name)] for name in map(str, wanted)]


def _by_name_and_values(column: Column) -> Role:
    if column.kind != "number":
        return "time" if column.kind == "moment" else "text"
    name = column.key
    if np.isnan(column.values[0]) and np.isnan(column.values).all():
        return "empty"
    if not any(one.fullmatch(name) for one in (_FRAMES, _COUNTER, _TIME, _MAYBE_TIME, _LABELS, _MAYBE_LABELS)):
        return "channel"
    known = _known(column)
    steps, whole = np.diff(known), is_whole(known)
    rising, falling = (np.count_nonzero(moves) / max(len(steps), 1) for moves in (steps > 0, steps < 0))
    if _FRAMES.fullmatch(name) and whole and ((falling < 0.1 and rising > 0) or not len(steps)):
        return "frames" if name.startswith(("frame", "time")) or (steps > 0).all() else "counter"
    if _COUNTER.fullmatch(name) and whole and (rising > 0.9 or (len(name) > 1 and not rising + falling)):
        return "counter"
    if _TIME.fullmatch(name) and falling <= 0.1:
        return "time"
    if _MAYBE_TIME.fullmatch(name) and not falling and (rising > 0.9 or (" " in name and "time" in name and rising)):
        return "time" if column.name != "T" or _is_even(steps) else "channel"  # T is often a temperature
    if whole and (_LABELS.fullmatch(name) or (_MAYBE_LABELS.fullmatch(name) and rising + falling < 0.2)):
        return "labels"
    return "channel"


def _settle_rising_columns(source: object, columns: Sequence[Column], roles: list[Role]) -> None:
    """Look at the first and the last channel, where a clock or a counter may stand under any name, or none."""
    while "time" not in roles and roles.count("channel") > 1:
        channels = [column for column in columns if roles[column.position] == "channel"]
        rising = [column for column in (channels[0], channels[-1]) if _only_rises(column, column is channels[-1])]
        if not rising:
            return
        column, known = rising[0], _known(rising[0])
        if not column.name and known[0] % 1 == 0 and ((np.diff(known) == 1).all() or _is_pandas_index(column, columns)):
            roles[column.position] = "counter"
        elif len(known) < ENOUGH_TO_TELL:
            return
        else:
            raise InputError(
                f"{source}: {column.title} only ever rises, so it may be the time. Pass --time-column "
                f"{column.position + 1} if it is, --time-column none if it is a channel, or --columns to leave it out"
            )


def _only_rises(column: Column, is_last: bool) -> bool:
    """A last column counts only if it is whole numbers at an even pace, as a logger's counter is."""
    if (np.diff(column.values[:ENOUGH_TO_TELL]) <= 0).any():
        return False
    known = _known(column)
    steps = np.diff(known)
    return len(steps) > 2 and bool(steps.min() > 0) and (not is_last or (_is_even(steps) and is_whole(known)))


def _is_pandas_index(column: Column, columns: Sequence[Column]) -> bool:
    return column.position == 0 and all(other.name for other in columns[1:]) and is_whole(_known(column))


def _known(column: Column) -> Floats:
    return column.values[np.isfinite(column.values)]


def _is_even(steps: Floats) -> bool:
    return bool(steps.max() < 1.5 * steps.min())
