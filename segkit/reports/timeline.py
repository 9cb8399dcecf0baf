"""One recording's segments for the terminal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.formats.labels.segment_files import Annotation
from segkit.reports.grid import Figure, Grid, plain
from segkit.reports.style import colour

if TYPE_CHECKING:
    from rich.text import Text


def segment_grid(annotation: Annotation) -> Grid:
    found = annotation.segmentation
    rows: list[list[Any]] = [
        list[Any]((s.label, s.start, s.end))
        + [Figure(_stamp(time)) for time in (s.start_seconds, s.end_seconds) if time is not None]
        + [None if s.confidence is None else Figure(f"{s.confidence:.2f}")] * (found.confidence is not None)
        + [Figure(f"{s.probability or 0:.2f}")] * (found.probability is not None)
        for s in found.segments
    ]
    columns = [
        "label",
        "start",
        "end",
        *["from", "to"] * bool(found.clock),
        *["confidence"] * (found.confidence is not None),
        *["probability"] * (found.probability is not None),
    ]
    counts = ((found.frames, "frame"), (len(rows), "segment"), (found.k, "action"))
    title = f"{annotation.name}: " + ", ".join(f"{n:,} {unit}{'s' * (n != 1)}" for n, unit in counts)
    return Grid(columns, rows, title if found.match is None else f"{title}, match {found.match:.2f}")


def timeline(annotation: Annotation, width: int, looks: Mapping[str, int]) -> Text:
    """A coloured bar. Each segment starts with a rule and its label, so that it reads without colour too."""
    from rich.text import Text

    found, bar = annotation.segmentation, Text()
    for label, cells in zip(found.ids.tolist(), np.diff(found.bounds * width // found.frames).tolist(), strict=True):
        paint = colour(looks[str(found.name(label))])
        ink = "white" if paint in ("#0072B2", "#555555") else "black"
        bar.append(f"|{plain(found.name(label))}".ljust(cells, "·")[:cells], f"{ink} on {paint}")
    return bar


def _stamp(seconds: float) -> str:
    minutes, rest = divmod(abs(round(seconds, 2)), 60)
    return f"{'-' * (seconds < 0)}{minutes:.0f}:{rest:05.2f}"
