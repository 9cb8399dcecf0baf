"""The timing of recordings against a reference, as a table, as JSON, as a picture and as files."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.align.pacing import PHASE_FIGURES, Timing
from segkit.core.arrays import Floats
from segkit.reports.grid import Figure as Number
from segkit.reports.grid import Grid
from segkit.reports.pairings import spread, write_aligned
from segkit.reports.style import COLOURS, canvas, colour

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", ":", "-.")


def timing_json(timing: Timing) -> dict[str, Any]:
    lags, phases = timing.lags, timing.phases
    targets = [
        {
            "name": name,
            "match": match,
            "belongs": name in lags,
            "lag": _listed(lags[name]) if name in lags else None,
            "phases": [{k: v for k, v in row.items() if k != "name"} for row in phases if row["name"] == name],
        }
        for name, match in timing.matches.items()
    ]
    return {"reference": timing.reference.name, "unit": timing.unit, "times": _listed(timing.times), "targets": targets}


def timing_grid(timing: Timing, most: int | None = None) -> Grid:
    """The phases if there are labels; else the lags at each frame of the reference, or at `most` of them."""
    title = f"Against {timing.reference.name}, in {timing.unit}. A positive lag is behind it"
    footnotes = ["Match: " + ", ".join(f"{name} {match:.2f}" for name, match in timing.matches.items()) + "."]
    places = 3 if timing.unit == "seconds" else 0

    def shown(figure: float | None) -> Number | None:
        return None if figure is None else Number(f"{round(figure, places) + 0.0:.{places}f}")

    if timing.truth:
        rows = [[row["name"], row["label"], *(shown(row[key]) for key in PHASE_FIGURES)] for row in timing.phases]
        return Grid(["name", "label", *PHASE_FIGURES], rows, title, footnotes)
    frames, lags = spread(timing.reference.frames, most), timing.lags
    columns = [_listed(values[frames]) for values in (timing.times, *lags.values())]
    return Grid(["time", *lags], [list(map(shown, row)) for row in zip(*columns, strict=True)], title, footnotes)


def timing_figure(timing: Timing) -> Figure:
    """Each target's lag over the reference's time, on its phases."""
    times, lags = timing.times, timing.lags
    with canvas(7, 3.2) as figure:
        axes = figure.subplots()
        segments = timing.truth.segments if timing.truth else []
        spans = [(times[one.start], times[min(one.end, len(times) - 1)]) for one in segments]
        for start, end in spans[1::2]:
            axes.axvspan(start, end, color="0.93", linewidth=0)
        if 0 < len(segments) <= 40:
            names = axes.secondary_xaxis("top")
            names.set_xticks(np.mean(spans, axis=1), [str(one.label) for one in segments], rotation=45, ha="left")
        axes.axhline(0, color="0.4", linewidth=0.8)
        lines = [
            axes.plot(times, lag, color=colour(i), linestyle=_DASHES[i // len(COLOURS) % len(_DASHES)])[0]
            for i, lag in enumerate(lags.values())
        ]
        figure.legend(lines, list(lags), loc="outside right center", ncols=1 + len(lags) // 17)
        axes.set(xlabel=f"{timing.unit} of {timing.reference.name}", ylabel=f"{timing.unit} behind (+) or ahead (-)")
        axes.margins(x=0)
    return figure


def write_timing(timing: Timing, path: Path) -> None:
    shown = [(one.first.recording, timing.frames_of(one)[0]) for one in timing.pairings if one.belongs]
    shown.insert(0, (timing.reference, np.arange(timing.reference.frames)))
    write_aligned(path, shown, lambda: timing_figure(timing), lambda: timing_grid(timing), lambda: timing_json(timing))


def _listed(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.round(6).tolist()]
