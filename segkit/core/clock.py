"""Conversion between frame numbers and seconds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.arrays import Floats, Ints
from segkit.core.errors import UsageError

_SLACK = 0.4  # of a frame: a time that is off by less still rounds to its own frame


@dataclass(frozen=True, eq=False)
class Clock:
    """A frame rate and, where frames carry their own timestamps, the time at which each starts and the last ends."""

    fps: float
    edges: Floats | None = None
    estimated: bool = False
    """Whether only some frames' times were known, and the others are spread evenly between those."""
    assumed: bool = False
    """Whether the rate is only an annotation tool's, which need not be the recording's."""

    def __post_init__(self) -> None:
        if not 0 < self.fps < math.inf:
            raise UsageError(f"the frame rate must be a positive number, not {self.fps}")

    @classmethod
    def from_times(cls, times: Floats) -> Clock:
        """The clock of two or more frames that start at the given increasing times."""
        step = float(np.median(np.diff(times)))
        return cls(1 / step, np.append(times, times[-1] + step))

    @classmethod
    def from_marks(cls, frames: ArrayLike, seconds: ArrayLike) -> Clock:
        """The clock on which those increasing frames, from frame 0, start at those times, and that is even between."""
        frames, seconds = np.asarray(frames), np.asarray(seconds, dtype=float)
        edges = np.interp(np.arange(frames[-1] + 1), frames, seconds)
        return cls(float(frames[-1] / (seconds[-1] - seconds[0])), edges, estimated=True)

    def bends(self, marks: Ints, most: int = 64) -> list[int]:
        """Up to `most` frames, such as those around a pause, that `from_marks` needs besides to give this clock."""
        if self.edges is None:
            return []
        frames, found = np.arange(marks[-1] + 1), list[int]()
        times = self.seconds(frames)
        while len(found) < most:
            known = np.union1d(marks, found).astype(np.int64)
            errors = np.abs(np.interp(times, times[known], known) - frames)
            if errors.max() < _SLACK:
                break
            found.append(int(errors.argmax()))
        return found

    def even_rate(self, frames: int) -> float | None:
        """The rate of that many frames, if they are evenly spaced."""
        if self.edges is None:
            return self.fps
        ends = np.array([0, frames])
        return None if self.bends(ends, 1) else round(frames / float(np.ptp(self.seconds(ends))), 8)

    def seconds(self, frames: ArrayLike) -> Floats:
        """When each frame starts."""
        frames = np.asarray(frames)
        if self.edges is None:
            return frames / self.fps
        inside = np.minimum(frames, len(self.edges) - 1)
        return self.edges[inside] + (frames - inside) / self.fps

    def frames(self, seconds: ArrayLike) -> Ints:
        """The frame that starts nearest to each time."""
        seconds = np.asarray(seconds, dtype=float)
        if self.edges is None:
            return np.rint(seconds * self.fps).astype(np.int64)
        beyond = np.maximum(seconds - self.edges[-1], 0) * self.fps
        return np.rint(np.interp(seconds, self.edges, np.arange(len(self.edges))) + beyond).astype(np.int64)
