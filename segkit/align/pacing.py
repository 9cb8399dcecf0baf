"""Where recordings are ahead of a reference or behind it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from segkit.align.carrying import carried_steps
from segkit.align.pairs import Pairing
from segkit.core.arrays import Floats, Ints
from segkit.core.recording import Recording
from segkit.core.segmentation import Segmentation

PHASE_FIGURES = ("reference_duration", "duration", "difference", "lag")


@dataclass(frozen=True, eq=False)
class Timing:
    """Targets against a reference. Read it by `times`, `lags`, `matches` and `phases`.

    Attributes:
        reference: The recording that sets the pace.
        truth: Its labels, if any were given.
        pairings: Each target, matched with the reference.
    """

    reference: Recording
    truth: Segmentation | None
    pairings: Sequence[Pairing]

    def __repr__(self) -> str:
        return f"Timing({self.reference.name!r}, matches={self.matches})"

    @cached_property
    def unit(self) -> str:
        """Of all times: "seconds", or "frames" unless the reference and each target that belongs have a rate."""
        recordings = [self.reference, *(one.first.recording for one in self._belonging)]
        return "seconds" if all(one.clock for one in recordings) else "frames"

    @property
    def times(self) -> Floats:
        """When the reference shows each of its frames, from its start."""
        return self._elapsed(self.reference, np.arange(self.reference.frames))

    @property
    def matches(self) -> dict[str, float]:
        """Each target's match, from 0 to 1."""
        return {one.first.recording.name: one.match for one in self.pairings}

    @property
    def lags(self) -> dict[str, Floats]:
        """For each target that belongs, how much later it reaches each frame of the reference; NaN if it never does.

        Each recording's time runs from its own start. A rising lag means that the target is slower there.
        """
        found = {}
        for pairing in self._belonging:
            target, (frames, is_shown) = pairing.first.recording, self.frames_of(pairing)
            found[target.name] = np.where(is_shown, self._elapsed(target, frames) - self.times, np.nan)
        return found

    @property
    def phases(self) -> list[dict[str, Any]]:
        """A row for each target that belongs and each segment of the labels.

        It has the segment's `label`, its `reference_duration` and `duration`, their `difference`, and the `lag` at its
        start. The last three are None if the target skips it.
        """
        truth, rows = self.truth, list[dict[str, Any]]()
        for pairing in self._belonging if truth else ():
            assert truth is not None
            target, steps = pairing.first.recording, carried_steps(pairing, truth)
            for step, segment in enumerate(truth.segments):
                start, end = self._elapsed(self.reference, np.array([segment.start, segment.end]))
                figures: list[Any] = [end - start, None, None, None]
                if len(frames := np.flatnonzero(steps == step)):
                    own_start, own_end = self._elapsed(target, np.array([frames[0], frames[-1] + 1]))
                    figures[1:] = own_end - own_start, own_end - own_start - (end - start), own_start - start
                rounded = (None if figure is None else round(float(figure), 6) + 0.0 for figure in figures)
                rows.append(
                    {"name": target.name, "label": segment.label, **dict(zip(PHASE_FIGURES, rounded, strict=True))}
                )
        return rows

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv, everything as .json, a picture of the lags, or an .mp4 of all videos in step."""
        resolve_name("segkit.reports.timings:write_timing")(self, Path(path))  # the writers lie above this layer

    def frames_of(self, pairing: Pairing) -> tuple[Ints, np.ndarray]:
        """For each frame of the reference, the nearest frame of that target, and whether it shows that moment."""
        rows, columns = pairing.rows.path.T
        matched, counts = np.unique(pairing.kept[columns], return_counts=True)
        mean_rows = np.add.reduceat(rows, np.cumsum(counts) - counts) / counts
        wanted = pairing.second.rows_at(np.arange(self.reference.frames))
        is_shown = np.isin(np.rint(wanted).clip(0, len(pairing.second.features) - 1), matched)
        return pairing.first.frames_at(np.interp(wanted, matched, mean_rows)), is_shown

    @property
    def _belonging(self) -> list[Pairing]:
        return [one for one in self.pairings if one.belongs]

    def _elapsed(self, recording: Recording, frames: Ints) -> Floats:
        if self.unit == "frames" or recording.clock is None:
            return frames.astype(float)
        return recording.clock.seconds(frames) - recording.clock.seconds(0)
