"""Seeing through repeated frames, as in a video that was saved at a higher rate than it was filmed at."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segkit.video.decoding import Frame

_MOST_SHOWINGS = 4  # of one picture
_FAINT = 0.2  # a repeat's change, which is only the codec's, is below this share of a new picture's


@dataclass
class Shown:
    """A frame, which is stretched to `size` x `size` only if it is looked at."""

    frame: Frame
    size: int
    change: float | None = None
    """The mean squared difference from the frame before, once it is known."""

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.frame.pixels((self.size, self.size))


class Recent:
    """The last few frames of a video."""

    def __init__(self) -> None:
        self._frames = deque[Shown](maxlen=2 * _MOST_SHOWINGS + 1)

    def add(self, shown: Shown) -> None:
        self._frames.appendleft(shown)

    def moving_pair(self) -> tuple[np.ndarray, np.ndarray]:
        """The latest picture and the one before it. A repeated frame gets the same two as its first showing.

        Frames count as repeats only if the picture before was repeated too, and had followed as large a change.
        A cut to a still scene is thus not drawn out.
        """
        changes = [self._change(age) for age in range(_MOST_SHOWINGS)]
        age = next(age for age, change in enumerate(changes) if change >= _FAINT * max(changes))
        faint = _FAINT * changes[age]
        earlier = (self._change(age + back) for back in range(2, _MOST_SHOWINGS + 1))
        if not (age and self._change(age + 1) < faint and any(change >= faint for change in earlier)):
            age = 0
        return self._frames[age].pixels, self._frames[min(age + 1, len(self._frames) - 1)].pixels

    def _change(self, age: int) -> float:
        if age + 1 >= len(self._frames):
            return 0.0
        now, before = self._frames[age], self._frames[age + 1]
        if now.change is None:
            now.change = float(np.square(now.pixels[::2, ::2].astype(np.float32) - before.pixels[::2, ::2]).mean())
        return now.change
