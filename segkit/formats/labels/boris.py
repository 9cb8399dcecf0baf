"""BORIS's exports: aggregated events, with a start and a stop, and tabular events, with a row for each of those."""

import re
from dataclasses import replace
from functools import partial

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.segmentation import Segmentation
from segkit.formats.cells import first_number
from segkit.formats.input_file import InputFile
from segkit.formats.labels.grouping import by_recording, chosen_rows, refuse_several
from segkit.formats.labels.layout import Layout, layout_of
from segkit.formats.labels.spans import Labels, Span, Target, from_seconds, overlap
from segkit.formats.table import Row, key

_KIND = ("behavior type", "status")


class Boris:
    """BORIS's aggregated and tabular events."""

    suffixes = ("*",)

    def recognises(self, file: InputFile) -> bool:
        layout = layout_of(file)
        if layout is None or "behavior" not in layout.names or layout.named(*_KIND) is None:
            return False
        return "time" in layout.names or {"start s", "stop s"} <= set(layout.names)

    def read_labels(self, file: InputFile) -> list[Labels]:
        layout = layout_of(file)
        assert layout is not None
        above = {key(row.cells[0]): row.cells[1] for row in file.table.head if row.line < layout.line and row.cells[1:]}
        found = []
        for name, rows in by_recording(layout, layout.named("observation id")).items():
            about = above | dict(zip(layout.names, rows[0].cells, strict=True))
            media = next(filter(None, map(about.get, ("media file name", "media file path", "media file"))), "")
            on = partial(_placed, file, layout, rows, about)
            found.append(Labels(on, name or above.get("observation id", ""), re.split(r"[/\\]", media)[-1]))
        return found


def _placed(file: InputFile, layout: Layout, rows: list[Row], about: dict[str, str], target: Target) -> Segmentation:
    """Point events last no time, so they count only where single moments may be labelled."""
    rows, kind = chosen_rows(file, layout, rows), layout.named(*_KIND) or 0
    rows = [row for row in rows if target.partial or row.cells[kind].upper() != "POINT"]
    refuse_several(file, layout, rows, ["subject"])
    spans = _paired(layout, rows, kind) if "time" in layout.names else _aggregated(layout, rows)
    if overlap(spans):
        refuse_several(file, layout, rows, ["category"])

    def stated(*names: str) -> float | None:
        return next(filter(None, (first_number(about.get(name, "")) for name in names)), None)

    offset = stated("time offset s") or 0  # BORIS adds it to the media's own time
    spans = [(start - offset, end - offset, name) for start, end, name in spans]
    if target.clock is None and (fps := stated("fps", "fps frame s")):
        target = replace(target, clock=Clock(fps))
    if target.frames is None and target.clock and (length := stated("media duration s", "total length")):
        target = replace(target, frames=int(target.clock.frames(length)))
    return from_seconds(file.path, spans, target)


def _aggregated(layout: Layout, rows: list[Row]) -> list[Span]:
    times, _ = layout.times(rows, [layout.names.index("start s"), layout.names.index("stop s")])
    behaviour = layout.names.index("behavior")
    return [(start, stop, row.cells[behaviour]) for (start, stop), row in zip(times, rows, strict=True)]


def _paired(layout: Layout, rows: list[Row], kind: int) -> list[Span]:
    times, _ = layout.times(rows, [layout.names.index("time")])
    spans, begun = [], dict[str, list[float]]()
    for (time,), row in zip(times, rows, strict=True):
        name, status = row.cells[layout.names.index("behavior")], row.cells[kind].upper()
        if status == "START":
            begun.setdefault(name, []).append(time)
        elif status == "POINT" or (status == "STOP" and begun.get(name)):
            spans.append((time if status == "POINT" else begun[name].pop(0), time, name))
        else:
            raise layout.table.error(row.line, f"'{name}' has the status '{status}', and no START before it")
    if unfinished := [name for name, starts in begun.items() if starts]:
        raise InputError(f"{layout.table.path}: '{unfinished[0]}' starts and never stops. Fix unpaired events in BORIS")
    return spans
