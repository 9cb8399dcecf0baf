"""Files that give each boundary both as a frame and in seconds, as segkit's tables and JSON do."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation
from segkit.formats.labels.spans import Target


def with_stated_times(
    path: Path, found: Segmentation, marks: Sequence[tuple[float, float | None]], fps: float | None, target: Target
) -> Segmentation:
    """The segments on the clock that their (frame, seconds) `marks` give. An edit to only one of the two is refused."""
    known = np.array(sorted({mark for mark in marks if mark[1] is not None}), dtype=float).reshape(-1, 2)
    frames, times = known.T
    if len(known) < 2 or not np.isfinite(known).all():
        return found
    if fps and 0 < fps < np.inf:
        start, length = np.quantile(times - frames / fps, 0.5, method="lower"), found.frames / fps
        _check(path, frames, times, (times - start) * fps)
        return replace(found, clock=Clock.from_marks([0, found.frames], [start, start + length]))
    own = target.clock
    if own and not own.estimated and (own.frames(times[[0, -1]]) == frames[[0, -1]]).all():
        _check(path, frames, times, own.frames(times).astype(float))
        return replace(found, clock=own)
    if (clash := np.flatnonzero((np.diff(frames) == 0) | (np.diff(times) < 0))).size:
        raise _disagreement(path, frames[clash[0]], times[clash[0]], "which does not fit the times around it")
    if frames[0] != 0 or frames[-1] > found.frames or times[0] == times[-1]:
        return found
    clock = Clock.from_marks(frames.astype(np.int64), times)
    if clock.even_rate(int(frames[-1])) is None:
        note(
            f"{path.name}: its frames are unevenly spaced in time. The frames are used, and times between its "
            "boundaries are estimated; an .eaf or .vtt file holds them"
        )
    return replace(found, clock=clock)


def _check(path: Path, frames: Floats, times: Floats, expected: Floats) -> None:
    if (wrong := np.flatnonzero(np.abs(expected - frames) > 0.9)).size:
        raise _disagreement(path, frames[wrong[0]], times[wrong[0]], f"which is frame {expected[wrong[0]]:.0f}")


def _disagreement(path: Path, frame: float, seconds: float, why: str) -> InputError:
    return InputError(f"{path}: a boundary is given as frame {frame:.0f} and as {seconds:g} s, {why}. Make them agree")
