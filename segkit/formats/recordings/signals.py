"""The one way in: whatever a reader or a user gives becomes the signals of one or more recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, as_features, side_by_side
from segkit.core.errors import InputError
from segkit.core.gaps import Signal
from segkit.core.notes import note
from segkit.core.posture import Track, described
from segkit.formats.input_file import FileOptions
from segkit.formats.recordings import times
from segkit.formats.recordings.column_roles import ENOUGH_TO_TELL, Role, positions, roles_of
from segkit.formats.recordings.columns import Column, Columns
from segkit.formats.recordings.poses import tracks_in_array, tracks_in_table

_LISTED_NAMES = 8


def signals_in(source: str, held: Any, options: FileOptions) -> dict[str, Signal]:
    """The recordings by name. The name of a file's only recording is empty.

    Args:
        source: What messages call the input.
        held: An array, a DataFrame, `Columns` or a `Track`; or several of those by name.
        options: How to read it.
    """
    if _is_data_frame(held):
        held = Columns.of(held, options.decimal)
    if isinstance(held, Columns):
        held = tracks_in_table(source, held) or held
    elif not isinstance(held, Mapping | Track):
        held = tracks_in_array(source, held) or held
    if not isinstance(held, Mapping):
        return {"": _signal(source, held, options)}

    wanted = {name: one for name, one in held.items() if name.casefold() == (options.key or "").casefold()}
    found, faults = {}, []
    for name, one in (wanted or held).items():
        try:
            found[name] = signals_in(f"{source}/{name}" if len(held) > 1 else source, one, options)[""]
        except InputError as error:  # such as an animal that is never in view
            faults.append(error)
    if not found:
        raise faults[0] if faults else InputError(f"{source}: it holds no recording")
    for fault in faults:
        note(f"left out: {fault}")
    return found if len(held) > 1 else {"": next(iter(found.values()))}


def _is_data_frame(held: Any) -> bool:
    return type(held).__module__.partition(".")[0] in ("pandas", "polars") or hasattr(held, "iloc")


def _signal(source: str, held: Any, options: FileOptions) -> Signal:
    if isinstance(held, Columns):
        return _from_columns(source, held.transposed() if options.transpose else held, options)
    if isinstance(held, Track):
        return described(source, _chosen_points(source, held, options.columns), options.min_likelihood)
    values = as_features(np.transpose(held) if options.transpose else held, source, finite=False)
    if options.columns or options.time_column not in (None, "none"):
        import pandas as pd

        return _from_columns(source, Columns(pd.DataFrame(values)), options)
    return Signal(values)


def _chosen_points(source: str, track: Track, wanted: Sequence[str] | None) -> Track:
    if not wanted:
        return track
    places = positions(source, track.names or [""] * track.points.shape[1], wanted)
    names = track.names and tuple(track.names[place] for place in places)
    likelihood = None if track.likelihood is None else track.likelihood[:, places]
    return replace(track, points=track.points[:, places], names=names, likelihood=likelihood)


def _from_columns(source: str, table: Columns, options: FileOptions) -> Signal:
    columns = table.read(source)
    roles = roles_of(source, columns, options)
    rows = _rows_that_count(source, columns, roles)
    if rows is not None:
        columns = [replace(column, values=column.values[rows]) for column in columns]

    def locate(row: int) -> str:
        return table.locate(row if rows is None else int(rows[row]))

    def having(wanted: Role) -> list[Column]:
        return [column for column, role in zip(columns, roles, strict=True) if role == wanted]

    frames = times.frame_numbers(source, having("frames")[0], locate) if having("frames") else None
    time = times.best_time_column(having("time")) if having("time") else None
    unit = times.unit_of(time, options.time_unit) if time else None
    clock = times.clock_of(source, time, unit, frames, locate) if time and unit else None
    channels = having("channel")
    if options.columns:
        channels = [columns[place] for place in positions(source, [one.name for one in columns], options.columns)]
    _tell_roles(source, columns, roles, time, unit)

    by_position = any(name.isdecimal() and name not in table.names for name in options.columns or ())
    names = tuple(column.name.casefold() for column in channels) if channels[0].name and not by_position else None
    return Signal(side_by_side([column.values for column in channels]), names, frames, clock)


def _rows_that_count(source: str, columns: Sequence[Column], roles: Sequence[Role]) -> np.ndarray | None:
    """The rows that are frames, if not all are."""
    placing = [column for column, role in zip(columns, roles, strict=True) if role in ("time", "frames", "counter")]
    if placing and not np.isfinite(placing[0].values).all():
        return _placed_rows(source, columns, placing[0])
    channels = [column.values for column, role in zip(columns, roles, strict=True) if role == "channel"]
    if _ends_in_totals(channels):
        note(f"{source}: the last row holds the sums of the others, so it is no frame")
        return np.arange(len(channels[0]) - 1)
    return None


def _placed_rows(source: str, columns: Sequence[Column], placing: Column) -> np.ndarray:
    """Where a column places each row in time, an empty row is no frame, and nor is one below the last with a place."""
    is_frame = np.any([np.isfinite(column.values) for column in columns], axis=0)
    is_frame[np.flatnonzero(np.isfinite(placing.values))[-1] + 1 :] = False  # such as a row of totals
    if not is_frame.all():
        note(f"{source}: {(~is_frame).sum():,} rows with nothing in {placing.title} are no frames")
    return np.flatnonzero(is_frame)


def _ends_in_totals(channels: Sequence[Floats]) -> bool:
    """Whether each channel's last value is the sum of its others, and one of those sums is no usual value."""
    parts = [(one[:-1], one[-1]) for one in channels if np.isfinite(one[-1])]
    if not all(np.isclose(last, np.nansum(rest), rtol=1e-4, atol=0) for rest, last in parts):
        return False
    return any((rest != 0).sum() >= ENOUGH_TO_TELL and not (np.abs(rest) >= abs(last)).any() for rest, last in parts)


def _tell_roles(
    source: str, columns: Sequence[Column], roles: Sequence[Role], time: Column | None, unit: str | None
) -> None:
    """Say in one line what each column was taken for, unless all are channels."""
    told = [(one, role) for one, role in zip(columns, roles, strict=True) if role != "empty" or one.name]
    if all(role == "channel" for _, role in told):
        return
    parts = {
        "time": [f"{time.title}, " + (f"in {unit}" if unit else "in no known unit (pass --time-unit)")] if time else [],
        "frames": [one.title for one, role in told if role == "frames"],
        "channels": [one.title for one, role in told if role == "channel"],
        "left out": [
            f"{one.title} ({role})"
            for one, role in told
            if role not in ("channel", "frames") and not (time and one.position == time.position)
        ],
    }
    note(f"{source}: " + "; ".join(f"{title}: {_listed(names)}" for title, names in parts.items() if names))


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + (f" and {more} more" if more > 0 else "")
