"""Taking evenly spaced frames of a video, and finding the exact frame of each cut that falls between two of them."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np

from segkit.core.arrays import Ints
from segkit.video.decoding import frames_of
from segkit.video.repeats import Recent, Shown

_MOST_HELD = 64  # decoded frames between two samples that are kept, to look for a cut among them
_CUT = 3.0  # times the usual difference between samples, plus a grey level


@dataclass
class Sampler:
    """Decodes a video once, and keeps every `step`-th frame, stretched to `size` x `size`.

    Attributes:
        seconds: The time of every frame that has been decoded.
        lost: The time of every frame that could not be.
        starts: For each sample, the first frame that it stands for: a cut, or else the frame halfway from the last.
        cuts: The samples that follow a cut.
    """

    path: Path
    size: int
    step: int
    seconds: list[float] = field(default_factory=list)
    lost: list[float] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)

    def batches(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """`count` samples at a time, and the picture just before each; for the first, that is itself."""
        pairs = []
        for pair in self._pairs():
            pairs.append(pair)
            if len(pairs) == count:
                yield np.stack([now for now, _ in pairs]), np.stack([then for _, then in pairs])
                pairs = []
        if pairs:
            yield np.stack([now for now, _ in pairs]), np.stack([then for _, then in pairs])

    def _pairs(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        between, differences = deque[Shown](maxlen=_MOST_HELD), deque[float]([0.0], maxlen=15)
        recent = Recent()
        last: np.ndarray | None = None
        for index, frame in enumerate(frames_of(self.path, self.lost)):
            self.seconds.append(frame.seconds)
            recent.add(shown := Shown(frame, self.size))
            if index % self.step:
                between.append(shown)
                continue
            now, start = shown.pixels, max(0, index - (self.step - 1) // 2)
            if last is not None and between:
                differences.append(_difference(last, now))
                if differences[-1] > _CUT * median(list(differences)[:-1]) + 1 and len(between) == self.step - 1:
                    start = index - len(between) + self._first_like(between, last, now)
                    self.cuts.append(len(self.starts))
            self.starts.append(start)
            yield recent.moving_pair()
            last = now
            between.clear()

    def _first_like(self, frames: Sequence[Shown], before: np.ndarray, after: np.ndarray) -> int:
        """The first of the frames that looks more like `after` than like `before`, by bisection."""
        low, high = 0, len(frames)
        while low < high:
            middle = (low + high) // 2
            pixels = frames[middle].pixels
            low, high = (
                (low, middle) if _difference(pixels, after) < _difference(pixels, before) else (middle + 1, high)
            )
        return low


def nearest_in_shot(rows: int, every: int, cuts: Sequence[int]) -> Ints:
    """For each row, which of every `every`-th row stands for it: the nearest one with no cut between, if there is one.

    Args:
        rows: The number of rows.
        every: The distance between the rows that are on offer.
        cuts: The rows that follow a cut.
    """
    here = np.arange(rows)
    shots = np.searchsorted(cuts, here, "right")
    before = here // every
    after = np.minimum(before + 1, (rows - 1) // every)
    away_before, away_after = (
        abs(one * every - here) + every * (shots[one * every] != shots) for one in (before, after)
    )
    return np.where(away_after < away_before, after, before)


def _difference(first: np.ndarray, second: np.ndarray) -> float:
    """The mean absolute difference of two pictures, in grey levels, from every fourth pixel."""
    return float(np.abs(first[::2, ::2].astype(np.int16) - second[::2, ::2]).mean())
