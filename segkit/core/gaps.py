"""Missing values: short gaps are bridged, and long ones are marked as missing."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints, as_features, row_blocks
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.recording import Recording, Series

_SHORT_ROWS = 50
_USUAL_STEP = 0.95  # the quantile of the intervals between rows that a hole in time is measured against
_DEVIATIONS_PER_MEDIAN = 1.4826 / np.sqrt(6)  # from the median absolute second difference of Gaussian noise


@dataclass(frozen=True, eq=False)
class Signal:
    """A recording as its file gives it.

    Attributes:
        values: Rows x channels, with NaN where a value is missing.
        channels: The channels' names, if they have any.
        frames: Each row's frame number, if the file has its own. They rise, and may skip.
        clock: When each frame starts, if the file says.
        length: The number of frames, if that is more than the rows reach.
    """

    values: Floats
    channels: tuple[str, ...] | None = None
    frames: Ints | None = None
    clock: Clock | None = None
    length: int | None = None


def without_gaps(name: str, signal: Signal, max_gap: float | None) -> Recording:
    """The recording of a signal, whose series has no missing value. A note says how much was missing.

    Args:
        name: What the recording is called.
        signal: Its values.
        max_gap: The most rows in a run that are bridged. Default: 50 or a second, at most a tenth of the recording.
    """
    values, count = as_features(signal.values, name, finite=False), len(signal.values)
    frames = np.arange(count) if signal.frames is None else signal.frames
    stride = int(np.median(np.diff(frames))) if signal.frames is not None and count > 1 else 1
    length = max(signal.length or 0, int(frames[-1]) + stride)
    rows_in_a_second = signal.clock.fps / stride if signal.clock else 0
    longest = min(max(_SHORT_ROWS, rows_in_a_second), max(5, count // 10)) if max_gap is None else max_gap

    channels, unknown_values = signal.channels, 0
    if not all(np.isfinite(values[rows]).all() for rows in row_blocks(*values.shape)):
        unknown_values = int((~np.isfinite(values)).sum())
        values, kept, channels = _bridged(name, values, longest, channels)
        frames = frames[kept]

    gap_starts, gap_ends = np.append(0, frames + stride), np.append(frames, length)
    is_long = gap_ends - gap_starts > longest * stride
    spans = list(zip(gap_starts[is_long].tolist(), gap_ends[is_long].tolist(), strict=True))
    holes = _holes_in_time(signal.clock, longest)
    absent, marked = max(0, length // stride - len(frames)), sum(end - start for start, end in spans)
    if unknown_values or absent:
        amounts = [f"{absent:,} of {length // stride:,} frames"] * bool(absent)
        amounts += [f"{unknown_values:,} values"] * bool(unknown_values)
        outcome = f"{marked:,} frames in gaps of more than {longest:.0f} are labelled missing" if spans else "bridged"
        note(f"{name}: missing: {', '.join(amounts)}; {outcome}")
    if holes and signal.clock:
        seconds = np.diff(signal.clock.seconds(holes)).sum()
        note(f"{name}: holes in its times are labelled missing: {len(holes)}, of {seconds:g} s in all")
    edges = None if len(frames) == length else np.append(0, frames[1:])
    series, missing = Series(values, frames), tuple(sorted(spans + holes))
    return Recording(name, series, length=length, clock=signal.clock, channels=channels, edges=edges, missing=missing)


def interpolated(column: Floats, known: np.ndarray) -> Floats:
    """The column with straight lines through the rows that are not `known`, and level ends."""
    rows = np.arange(len(column))
    return np.interp(rows, rows[known], column[known])


def _bridged(
    name: str, values: Floats, longest: float, channels: tuple[str, ...] | None
) -> tuple[Floats, np.ndarray, tuple[str, ...] | None]:
    """The usable rows with their gaps filled, which rows those are, and the names of the channels that are kept."""
    known = np.isfinite(values)
    has_values = known.any(axis=1)
    if not has_values.any():
        raise InputError(f"{name}: every value is missing")
    lost = np.column_stack([_in_long_gap(column, longest) for column in known.T])
    is_kept = lost[has_values].mean(axis=0) <= 0.5
    usable = np.asarray(has_values & ~lost[:, is_kept].any(axis=1))
    if not (is_kept.any() and usable.any()):
        raise InputError(f"{name}: its channels are never there together. Choose some with --columns")
    if not is_kept.all():
        dropped = [channels[i] if channels else str(i + 1) for i in np.flatnonzero(~is_kept)]
        note(f"{name}: left out, as more than half is missing: {', '.join(dropped)}")

    filled, generator = values[:, is_kept], np.random.default_rng(0)
    for column, there in zip(filled.T, known[:, is_kept].T, strict=True):
        if not there[usable].all():
            # A bridge is as noisy as its channel, or the calm stretch would be taken for an action.
            bends = np.abs(np.diff(np.where(there, column, np.nan), 2))
            noise = _DEVIATIONS_PER_MEDIAN * np.nanmedian(bends) if np.isfinite(bends).any() else 0
            column[:] = interpolated(column, there) + ~there * generator.normal(0, noise, len(column))
    names = channels and tuple(channel for channel, kept in zip(channels, is_kept, strict=True) if kept)
    return np.ascontiguousarray(filled[usable]), usable, names


def _in_long_gap(known: np.ndarray, longest: float) -> np.ndarray:
    """The rows in long gaps of a channel. One that is sampled more slowly than the rest counts its own samples."""
    samples = np.flatnonzero(known)
    if len(samples) in (0, len(known)):
        return ~known
    own_step = np.median(np.diff(samples)) if len(samples) > 1 else 1
    gap_lengths = np.diff(samples, prepend=-1, append=len(known)) - 1
    return ~known & (gap_lengths > longest * own_step)[np.cumsum(known)]


def _holes_in_time(clock: Clock | None, longest: float) -> list[tuple[int, int]]:
    """The frames after which the clock jumps. Such a frame lasts until the next, so it stands for the hole."""
    if clock is None or clock.edges is None:
        return []
    steps = np.diff(clock.edges)
    usual = np.quantile(steps, _USUAL_STEP, method="lower")
    return [(frame, frame + 1) for frame in np.flatnonzero(steps > (longest + 1.5) * usual).tolist()]
