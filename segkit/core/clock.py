"""Conversion between frame numbers and seconds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.arrays import Floats, Ints
from segkit.core.errors import UsageError


@dataclass(frozen=True, eq=False)
class Clock:
    """A frame rate and, where frames carry their own timestamps, the time at which each starts and the last ends."""

    fps: float
    edges: Floats | None = None

    def __post_init__(self) -> None:
        if not 0 < self.fps < math.inf:
            raise UsageError(f"the frame rate must be a positive number, not {self.fps}")

    @classmethod
    def from_times(cls, times: Floats) -> "Clock":
        """The clock of two or more frames that start at the given increasing times."""
        step = float(np.median(np.diff(times)))
        return cls(1 / step, np.append(times, times[-1] + step))

    @classmethod
    def from_marks(cls, frames: ArrayLike, seconds: ArrayLike) -> "Clock":
        """The clock on which those increasing frames, from frame 0, start at those times, and that is even between."""
        frames, seconds = np.asarray(frames), np.asarray(seconds, dtype=float)
        return cls(
            float(frames[-1] / (seconds[-1] - seconds[0])), np.interp(np.arange(frames[-1] + 1), frames, seconds)
        )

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
