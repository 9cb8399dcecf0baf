"""What a user asks of a segmentation, apart from how the recordings are read."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from segkit.actions.settings import Settings
from segkit.core.errors import InputError, UsageError, unknown
from segkit.core.recording import Recording
from segkit.reading import InputOptions


@dataclass(frozen=True, eq=False)
class Request:
    """The options of `segkit.segment`, `segkit.segment_together` and `segkit.fit`.

    Attributes:
        k: The number of different actions. Default: as many as can be told apart.
        detail: Multiplies that estimate.
        min_frames: The shortest segment, in frames.
        min_seconds: The same in seconds.
        typical_frames: How long a segment usually lasts, in frames, if that is known.
        typical_seconds: The same in seconds.
        clusterer: The name of a registered clusterer, or an instance of one, to run in place of segkit's own model.
        labels: What is known. A label file or a folder of them; or for each recording None, a label file, a
            Segmentation, or a list with a name for each frame and None where it is not known.
        rest: The name of everything else: the frames between a recording's first and last label that have none.
        steps: The names of steps that come in this order, once or over and over. Any may be skipped.
        settings: The constants of segkit's own model.
    """

    k: int | None = None
    detail: float = 1.0
    min_frames: int = 1
    min_seconds: float = 0.0
    typical_frames: float | None = None
    typical_seconds: float | None = None
    clusterer: Any = None
    labels: Any = None
    rest: str | None = None
    steps: Sequence[str] | None = None
    settings: Settings | None = None

    def __post_init__(self) -> None:
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise UsageError(f"k must be a whole number from 1, not {self.k!r}")
        if not (0 < self.detail < math.inf and self.min_frames >= 1 and 0 <= self.min_seconds < math.inf):
            raise UsageError("detail must be above 0, and the minimum length at least 1 frame and 0 seconds")
        if self.k is not None and self.detail != 1:
            raise UsageError("detail scales an estimated number of actions, so it cannot go with k")
        typical = [value for value in (self.typical_frames, self.typical_seconds) if value is not None]
        if len(typical) > 1 or not all(0 < value < math.inf for value in typical):
            raise UsageError("give the typical length either in frames or in seconds, as a number above 0")
        if self.rest is not None and self.labels is None:
            raise UsageError("rest names the frames that the labels leave out, so it needs labels")
        if self.steps is not None:
            names = [] if isinstance(self.steps, str) else [str(step).strip() for step in self.steps]
            if len({name.casefold() for name in names if name}) < max(2, len(names)):
                raise UsageError("steps must be a list of two or more different names")
            object.__setattr__(self, "steps", tuple(names))
        lengths = {"min_frames", "min_seconds", "settings"}
        if self.labels is not None:
            self.refuse_all_but({"labels", "rest", "steps", *lengths}, "with labels, which say what the actions are")
        elif self.steps:
            self.refuse_all_but({"steps", "typical_frames", "typical_seconds", *lengths}, "with steps")

    def refuse_all_but(self, allowed: set[str], reason: str) -> None:
        """Raise if any option but those `allowed` is set."""
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.name not in allowed and (value is not None if field.default is None else value != field.default):
                raise UsageError(f"{field.name.replace('_', '-')} cannot be given {reason}")

    def shortest(self, recording: Recording) -> int:
        """The fewest rows of the recording's series that are sure to last the minimum length."""
        if (self.min_frames, self.min_seconds) == (1, 0):
            return 1
        edges = recording.row_edges
        needs: list[tuple[np.ndarray, float]] = [(edges, self.min_frames)]
        if self.min_seconds:
            needs.append((_clocked(recording).seconds(edges), self.min_seconds - 1e-9))
        rows = (np.searchsorted(marks, marks + least) - np.arange(len(marks)) for marks, least in needs)
        return max(1, *(int(count.max()) for count in rows))

    def typical(self, recording: Recording) -> float | None:
        """The rows of the recording's series in a typical segment, if that is known."""
        frames = self.typical_seconds * _clocked(recording).fps if self.typical_seconds else self.typical_frames
        return frames and frames / recording.series.stride


def split_options(options: Mapping[str, Any]) -> tuple[Request, dict[str, Any]]:
    """Keyword arguments as a Request, and those for `InputOptions`."""
    asked, reading = Request.__dataclass_fields__.keys(), {field.name for field in dataclasses.fields(InputOptions)}
    if strange := options.keys() - asked - reading:
        raise unknown("option", min(strange), [*asked, *sorted(reading)])
    request = Request(**{name: options[name] for name in options.keys() & asked})
    return request, {name: options[name] for name in options.keys() & reading}


def _clocked(recording: Recording) -> Any:
    if recording.clock is None:
        raise InputError(f"{recording.name}: a length in seconds needs the frame rate. Pass --fps")
    return recording.clock
