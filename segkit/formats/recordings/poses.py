"""Tracked points in DeepLabCut's and SLEAP's tables, and in arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, Ints, check_size
from segkit.core.errors import InputError
from segkit.core.posture import Track
from segkit.formats.recordings.columns import Columns

SLEAP_LEAST_SCORE = 0.2


def tracks_in_table(source: str, table: Columns) -> dict[str, Track] | None:
    """Each animal's track, if the table is DeepLabCut's or SLEAP's."""
    table = _with_header_lifted(table)
    last_level = [str(name).casefold() for name in table.frame.columns.get_level_values(-1)]
    is_marked = {"likelihood", "coords"} & {*last_level, table.frame.columns.names[-1]}
    are_coordinates = {"x", "y"} <= set(last_level) <= {"x", "y", "z", "likelihood", "coords", ""}
    if table.frame.columns.nlevels > 1 and is_marked and are_coordinates:
        return _deeplabcut(source, table)
    if "frame_idx" in last_level and any(name.endswith(".x") for name in last_level):
        return _sleap(source, table)
    return None


def tracks_in_array(source: str, values: Any) -> dict[str, Track] | None:
    """Each animal's track, if the array is frames x [animals x] points x coordinates.

    A third or fourth coordinate that lies between 0 and 1 is a likelihood, unless the others do as well.
    """
    if getattr(values, "ndim", 0) not in (3, 4):
        return None
    if values.shape[-1] not in (2, 3, 4) or values.dtype.kind not in "fiu" or not values.size:
        raise InputError(
            f"{source}: expected frames x dimensions, or frames x [animals x] points x 2 or 3 coordinates, "
            f"got shape {values.shape}"
        )
    check_size(len(values), values[0].size, source)
    animals = np.asarray(values, np.float64).reshape(len(values), -1, *values.shape[-2:])
    last, others = np.nan_to_num(animals[..., -1]), np.nan_to_num(animals[..., :2])
    is_share = last.min() >= 0 and 0 < last.max() <= 1.1
    has_likelihood = values.shape[-1] == 4 or (values.shape[-1] == 3 and is_share and np.ptp(others) > 10)
    points, likelihood = (animals[..., :-1], animals[..., -1]) if has_likelihood else (animals, None)
    return {
        f"animal_{i}": Track(points[:, i], likelihood=None if likelihood is None else likelihood[:, i])
        for i in range(animals.shape[1])
    }


def deeplabcut_tracks(source: str, headers: Sequence[Sequence[str]], values: Floats, frames: Any) -> dict[str, Track]:
    """From columns whose headers are ([scorer,] [individual,] body part, coordinate)."""
    animals: dict[str, dict[str, dict[str, int]]] = {}
    for column, header in enumerate(headers):
        animal = str(header[-3]) if len(header) > 3 else ""
        animals.setdefault(animal, {}).setdefault(str(header[-2]), {})[header[-1].casefold()] = column
    if len(animals) > 1:
        animals.pop("single", None)  # DeepLabCut's name for landmarks that belong to no animal
    tracks = {}
    for animal, parts in animals.items():
        shared = [axis for axis in ("x", "y", "z", "likelihood") if all(axis in part for part in parts.values())]
        if shared[:2] != ["x", "y"]:
            raise InputError(f"{source}: every body part needs an x and a y column")
        held = values[:, [[part[axis] for axis in shared] for part in parts.values()]]
        points, likelihood = (held[..., :-1], held[..., -1]) if "likelihood" in shared else (held, None)
        tracks[animal] = Track(points, tuple(parts), likelihood, frames=checked_frames(source, frames))
    return tracks


def sleap_tracks(source: str, names: Sequence[str], owners: Any, frames: Any, points: Floats) -> dict[str, Track]:
    """From a row for each instance: the name of its track, its frame, and its points' x, y and score."""
    tracks = {}
    named = [owner for owner in dict.fromkeys(owners.tolist()) if owner]
    for owner in named or [""]:
        rows = np.flatnonzero(owners == owner)
        rows = rows[np.argsort(frames[rows], kind="stable")]
        own_frames, held = checked_frames(source, frames[rows]), points[rows]
        length = int(frames.max()) + 1
        tracks[owner] = Track(held[..., :2], tuple(names), held[..., 2], SLEAP_LEAST_SCORE, own_frames, length)
    return tracks


def checked_frames(source: str, frames: Any) -> Ints:
    """The frame numbers of one animal's rows, which must rise."""
    if (wrong := np.flatnonzero(~(np.diff(frames, prepend=-1) > 0))).size:
        raise InputError(
            f"{source}: frame {frames[wrong[0]]:.0f} is out of order, or has several animals that are not told apart. "
            "Run the tracker's tracking step, and export again"
        )
    check_size(int(frames[-1]), 1, source)
    return frames.astype(np.int64)


def _with_header_lifted(table: Columns) -> Columns:
    """Undo what a plain `pandas.read_csv` does to DeepLabCut's file, whose header it takes for the first rows."""
    frame = table.frame
    top = [str(cell) for cell in frame.iloc[:3, 0]] if frame.shape[1] else []
    if "coords" not in top:
        return table
    depth = top.index("coords") + 1
    levels = [frame.columns.tolist(), *frame.iloc[:depth].to_numpy(str).tolist()]
    return replace(table, frame=frame.iloc[depth:].set_axis(levels, axis=1))


def _deeplabcut(source: str, table: Columns) -> dict[str, Track]:
    columns, headers = table.read(source), table.frame.columns.tolist()
    values = np.column_stack([column.values for column in columns])
    has_frames = headers[0][-1].casefold() in ("coords", "")
    frames = values[:, 0] if has_frames else np.asarray(table.frame.index)
    rows = np.isfinite(values).any(axis=1) | (not has_frames)
    if frames.dtype.kind not in "fiu" or not np.isfinite(frames[rows]).all() or not rows.any():
        frames = np.arange(len(values))
    places = [i for i, header in enumerate(headers) if header[-1].casefold() not in ("coords", "")]
    return deeplabcut_tracks(source, [headers[i] for i in places], values[rows][:, places], frames[rows])


def _sleap(source: str, table: Columns) -> dict[str, Track]:
    columns = {column.name.casefold(): column for column in table.read(source)}
    names = [column.name[:-2] for name, column in columns.items() if name.endswith(".x")]
    frames = columns["frame_idx"].values
    rows, certain = np.isfinite(frames), np.ones(len(frames))
    if missing := [name for name in names if f"{name.casefold()}.y" not in columns] or not rows.any():
        raise InputError(f"{source}: every row needs a frame_idx, and every point an x and a y ({missing})")
    keys = [f"{name.casefold()}.{axis}" for name in names for axis in ("x", "y", "score")]
    points = np.column_stack([columns[key].values if key in columns else certain for key in keys])
    owners = np.full(len(frames), "")
    if "track" in columns:
        owners = np.char.strip(table.frame.iloc[:, columns["track"].position].astype("string").fillna("").to_numpy(str))
    return sleap_tracks(source, names, owners[rows], frames[rows], points[rows].reshape(-1, len(names), 3))
