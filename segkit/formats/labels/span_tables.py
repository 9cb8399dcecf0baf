"""Tables with a row for each segment: spans, onsets, Breakfast's lines, and segkit's own table."""

import re
from dataclasses import replace
from functools import partial
from itertools import pairwise

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.segmentation import Segmentation
from segkit.formats.cells import first_number, is_number, plain_labels
from segkit.formats.input_file import InputFile
from segkit.formats.labels.grouping import by_recording, chosen_rows, refuse_several
from segkit.formats.labels.layout import LABEL_NAMES, Layout, layout_of
from segkit.formats.labels.spans import Labels, Target, from_counts, from_frames, from_names, from_seconds, overlap
from segkit.formats.labels.stated_times import with_stated_times
from segkit.formats.labels.units import counts_seconds
from segkit.formats.table import Row

OWN_COLUMNS = ["name", "start", "end", "label"]
_DENSE_ROWS = 20  # or more, with labels that mostly repeat, are a label for each sample and not for each segment
_RECORDING = re.compile(r"(recording|observation|video|file|clip|media)( ?(id|name|path|file))?")
_NO_LABELS = ("id", "subject", "tier", "fps")
_DASHED = re.compile(r"\s*(\d+) ?[-\u2013] ?(\d+)[\s,;]+(\S.*?)[\s,;]*")


class Spans:
    """Tables of a start, a label, and an end or a duration; segkit's own among them."""

    suffixes = ("*",)

    def recognises(self, file: InputFile) -> bool:
        layout = layout_of(file)
        return layout is not None and None not in _edges(layout)

    def read_labels(self, file: InputFile) -> list[Labels]:
        layout = layout_of(file)
        assert layout is not None
        label, recording = _label_and_recording(layout, _edges(layout))
        groups = by_recording(layout, recording)
        return [Labels(partial(_spans, file, layout, rows, label), name) for name, rows in groups.items()]


class Onsets:
    """Tables of a frame or a time and a label, which holds until the next row's."""

    suffixes = ("*",)

    def recognises(self, file: InputFile) -> bool:
        return layout_of(file) is not None

    def read_labels(self, file: InputFile) -> list[Labels]:
        layout = layout_of(file)
        assert layout is not None
        onset, _ = _edges(layout)
        label, recording = _label_and_recording(layout, (onset, None))
        groups = by_recording(layout, recording)
        return [Labels(partial(_onsets, file, layout, rows, onset, label), name) for name, rows in groups.items()]


class BreakfastSpans:
    """Lines like `1-30 SIL`, which count from 1 and include the end."""

    suffixes = ("*",)

    def recognises(self, file: InputFile) -> bool:
        lines = [" ".join(row.cells) for row in file.table.head]
        dashed = list(filter(_DASHED.fullmatch, lines))
        return 2 * len(dashed) > len(lines) and len(set(dashed)) == len(dashed)

    def read_labels(self, file: InputFile) -> list[Labels]:
        spans: list[tuple[float, float, str]] = []
        for line, cells in file.table.rows():
            match = _DASHED.fullmatch(" ".join(cells))
            # Breakfast has some SIL spans that end before they start.
            if (spans and not match) or (match and int(match[1]) > int(match[2]) + 1 and match[3] != "SIL"):
                raise file.table.error(line, "expected FIRST-LAST LABEL, as in other rows")
            if match and int(match[1]) <= int(match[2]):
                spans.append((int(match[1]) - 1, int(match[2]), match[3]))
        return [Labels.fixed(from_frames(file.path, spans))]


def _edges(layout: Layout) -> tuple[int | None, int | None]:
    """The column in which a segment starts, and the one with its end or its duration."""
    start, moment, end, duration = map(layout.column, ("start", "moment", "end", "duration"))
    if start is None:
        return moment, duration
    return start, duration if end in (None, start) else end


def _label_and_recording(layout: Layout, edges: tuple[int | None, int | None]) -> tuple[int, int | None]:
    """The column of labels, and the one that names recordings. A column called `name` may be either: it names
    recordings if it has one value throughout, or if the time starts again."""
    recording, name = layout.named(*filter(_RECORDING.fullmatch, layout.names)), layout.named("name")
    candidates = [layout.names.index(one) for one in LABEL_NAMES if one in layout.names]
    if recording is None and name is not None and candidates[0] != name:
        starts = [first_number(row.cells[edges[0]]) or 0 for row in layout.rows] if edges[0] is not None else []
        is_one_name = len({row.cells[name] for row in layout.rows} - {""}) <= 1
        if is_one_name or any(after <= before for before, after in pairwise(starts)) or layout.names[:4] == OWN_COLUMNS:
            recording = candidates.pop()
    others = [i for i in range(len(layout.names)) if i != recording and not layout.holds_times(i)]
    candidates = candidates or [i for i in others if layout.rows[0].cells[i] and layout.names[i] not in _NO_LABELS]
    if not candidates:
        raise InputError(f"{layout.table.path}: no column holds labels. Call one 'label'")
    worded = [i for i in candidates if layout.names[i] == "label" or not is_number(layout.rows[0].cells[i])]
    return (worded or candidates)[0], recording


def _labels(layout: Layout, rows: list[Row], label: int, may_be_empty: bool = False) -> list[str]:
    if not may_be_empty and (empty := [row for row in rows if not row.cells[label]]):
        raise layout.table.error(empty[0].line, f"expected a label in cell {label + 1}")
    return plain_labels([row.cells[label] or "?" for row in rows])


def _spans(file: InputFile, layout: Layout, rows: list[Row], label: int, target: Target) -> Segmentation:
    rows = chosen_rows(file, layout, rows)
    start, end = (edge or 0 for edge in _edges(layout))
    times, unit = layout.times(rows, [start, end])
    is_duration = end == layout.column("duration")
    names = _labels(layout, rows, label)
    spans = [(a, a + b if is_duration else b, name) for (a, b), name in zip(times, names, strict=True)]
    if overlap(spans):
        refuse_several(file, layout, rows, ["subject", "tier", "category"])
    rate = layout.named("fps", "fps frame s")
    fps = None if rate is None else first_number(rows[0].cells[rate])

    if {"start", "end", "start seconds", "end seconds"} <= set(layout.names):
        pairs = [(layout.names.index(edge), layout.names.index(f"{edge} seconds")) for edge in ("start", "end")]
        marks = [(first_number(row.cells[i]) or 0, first_number(row.cells[j])) for row in rows for i, j in pairs]
        return with_stated_times(file.path, from_counts(file.path, spans, target), marks, fps, target)
    is_gapless = [span[0] for span in spans] == [0, *(span[1] for span in spans[:-1])]
    if unit is None and layout.names[:4] == OWN_COLUMNS and is_gapless and file.options.unit is None:
        unit = "frames"
    elif unit is None and layout.names[start] == "onset" and is_duration and file.options.unit is None:
        unit = "seconds"  # as BIDS prescribes
    target = replace(target, clock=Clock(fps)) if target.clock is None and fps else target
    if counts_seconds(file, max(span[1] for span in spans), unit, target):
        return from_seconds(file.path, spans, target)
    return from_frames(file.path, spans, target.frames) if is_duration else from_counts(file.path, spans, target)


def _onsets(
    file: InputFile, layout: Layout, rows: list[Row], onset: int | None, label: int, target: Target
) -> Segmentation:
    rows = chosen_rows(file, layout, rows)
    names = _labels(layout, rows, label, may_be_empty=target.partial)
    if onset is None:
        if len(rows) != target.frames and len(rows) > 1 and all(a != b for a, b in pairwise(names)):
            raise InputError(f"{file.path}: its rows seem to be segments. Call their columns start, end and label")
        return from_names(file.path, names)
    times, unit = layout.times(rows, [onset])
    order = sorted(range(len(rows)), key=times.__getitem__)
    starts, names = [times[i][0] for i in order], [names[i] for i in order]
    if len(set(starts)) < len(starts) and order != sorted(order):
        raise InputError(f"{file.path}: its times go back and repeat. Give each recording a file, or a column 'video'")
    if len(rows) == target.frames:
        return from_names(file.path, names)
    _refuse_unknown_end(layout, rows, onset, label)
    unit = file.options.unit if unit is None else unit
    counts_rows = starts[0] in (0, 1) and all(after == before + 1 for before, after in pairwise(starts))
    is_dense = 2 * sum(before == after for before, after in pairwise(names)) >= len(names) >= _DENSE_ROWS
    if (counts_rows and unit != "seconds" and (is_dense or not target.partial)) or (
        is_dense and unit == "seconds" and (target.clock is None or starts[0] > 1e8)
    ):
        return from_names(file.path, names)
    in_seconds = counts_seconds(file, max(starts), unit, target)
    if target.partial and layout.column("start") is None:  # each row labels one moment, and nothing after it
        moments = list(zip(starts, starts, names, strict=True))
        return (from_seconds if in_seconds else from_counts)(file.path, moments, target)

    if is_dense:  # labels sampled at their own pace: the last lasts as long as the one before it
        last = 2 * starts[-1] - starts[-2]
    elif target.frames is not None:
        last = float(target.clock.seconds(target.frames)) if in_seconds and target.clock else target.frames
    else:
        raise InputError(
            f"{file.path}: '{names[-1]}' lasts until the recording ends, and its length is not known here. "
            "Add a column of ends or durations"
        )
    spans = list(zip(starts, [*starts[1:], max(last, starts[-1])], names, strict=True))
    return from_seconds(file.path, spans, target) if in_seconds else from_frames(file.path, spans)


def _refuse_unknown_end(layout: Layout, rows: list[Row], onset: int, label: int) -> None:
    """Raise if a column of another name holds numbers that lie between each start and the next, as ends would."""
    if layout.column("start") is None:
        return
    starts = [first_number(row.cells[onset]) or 0 for row in rows]
    for column in set(range(len(layout.names))) - {onset, label}:
        ends = [first_number(row.cells[column]) or 0 for row in rows]
        if all(a < end <= b for a, end, b in zip(starts, ends, [*starts[1:], ends[-1]], strict=True)):
            raise InputError(f"{layout.table.path}: if '{layout.names[column]}' is where segments end, call it 'end'")
