"""Labels in text files and spreadsheets: one a frame, or one a segment."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation
from segkit.formats.cells import decimal_mark, is_moment, is_number, moment, number, ticks_per_second
from segkit.formats.spans import Span, Target, from_counts, from_frames, from_names, from_seconds, from_whole_numbers
from segkit.formats.stated_times import with_stated_times
from segkit.formats.table import Table, key, read_table

_LABEL = ("label", "labels", "behavior", "behaviour", "action", "activity", "class", "phase", "step", "annotation",
          "prediction", "ground truth", "truth", "cluster", "name")  # fmt: skip
_START = re.compile(r"(.* )?(start|begin|onset|from|first)( .*)?")
_END = re.compile(r"(.* )?(end|stop|offset|to|last)( .*)?")
_MOMENT = re.compile(r"(frames?|time|timestamp|seconds|t)( .*)?")
_RECORDING = ("recording", "observation id", "video", "file", "name")
_DASHED = re.compile(r"\s*(\d+) ?[-\u2013] ?(\d+)[\s,;]+(\S.*?)[\s,;]*")
_HEADER_WITHIN = 30


def read_label_table(path: Path, target: Target) -> Segmentation:
    table = read_table(path)
    for row in range(min(len(table) - 1, _HEADER_WITHIN)):
        if (labels := _under_header(table, row, target)) is not None:
            return labels
    dashed = {row: match.groups() for row, match in enumerate(map(_DASHED.fullmatch, table.lines)) if match}
    if 2 * len(dashed) > len(table) and len(set(dashed.values())) == len(dashed):
        return _breakfast_spans(table, dashed)
    last = [table.cells(row) for row in range(len(table))[-3:]]
    if len({tuple(cells) for cells in last}) == len(last) and all(_has_label_first(cells) for cells in last):
        cells = {row: table.cells(row) for row in range(len(table))}
        if len(spans := {row: [*c[-2:], " ".join(c[:-2])] for row, c in cells.items() if _has_label_first(c)}) == len(
            table
        ):
            return _segments(table, spans, "", target)
    rows = _numbered_rows(table)
    if rows is None:
        _refuse_blank_lines(table, 0, target)
        return from_names(path, _plain(_one_a_line(table, target)))
    if all(len(cells) > 2 and _is_time(cells[1]) for cells in rows.values()):
        joined = {row: [*cells[:2], (table.delimiter or " ").join(cells[2:])] for row, cells in rows.items()}
        return _segments(table, joined, "", target)
    counts = [cells[0] for cells in rows.values()]
    if target.partial and len(rows) != target.frames:
        moments = {row: [cells[0], cells[0], (table.delimiter or " ").join(cells[1:])] for row, cells in rows.items()}
        return _segments(table, moments, "", target)
    _check_one_row_a_frame(table, counts)
    return from_names(path, _plain([(table.delimiter or " ").join(cells[1:]) for cells in rows.values()]))


def _refuse_blank_lines(table: Table, first: int, target: Target) -> None:
    """Where only some frames need a label, a blank line may be a frame without one, or no frame at all."""
    if target.partial and target.frames and 1 < len(table) - first < target.frames:
        gaps = np.flatnonzero(np.diff([table.numbers[first - 1] if first else 0, *table.numbers[first:]]) > 1)
        if len(gaps):
            raise table.error(first + int(gaps[0]), "a blank line comes before it. Write ? for a frame without a label")


def _breakfast_spans(table: Table, rows: dict[int, tuple[str, ...]]) -> Segmentation:
    """Lines like `1-30 SIL`, from 1 and inclusive. Breakfast has some SIL spans that end before they start."""
    for row in range(min(rows), len(table)):
        if row not in rows or (int(rows[row][0]) > int(rows[row][1]) + 1 and rows[row][2] != "SIL"):
            raise table.error(row, "expected FIRST-LAST LABEL, as in other rows")
    return from_frames(table.path, [(int(a) - 1, int(b), name) for a, b, name in rows.values() if int(a) <= int(b)])


def _has_label_first(cells: list[str]) -> bool:
    return len(cells) > 2 and not _is_time(cells[0]) and all(map(_is_time, cells[-2:]))


def _under_header(table: Table, header: int, target: Target) -> Segmentation | None:
    """The labels below row `header`, if that row names the columns."""
    names = [key(cell) for cell in table.cells(header)]
    starts, ends = ([i for i, name in enumerate(names) if pattern.fullmatch(name)] for pattern in (_START, _END))
    label = next((names.index(name) for name in _LABEL if name in names), None)
    first, below = header + 1, [key(cell) for cell in table.cells(header + 1)]
    if starts and ends and first + 1 < len(table) and all(_is_unit(below[i : i + 1]) for i in (starts[0], ends[0])):
        names = [f"{name} {below[i]}" if i in starts + ends and below[i:] else name for i, name in enumerate(names)]
        first += 1
    spans = bool(starts and ends and starts != ends) and any(map(_is_time, table.cells(first)))
    if label is None and spans and len(names) == 3:
        label = 3 - starts[0] - ends[0]
    if label is None or table.lines.count(table.lines[header]) > 1 or not _names_columns(table, header):
        return None
    if len(names) == 1:
        _refuse_blank_lines(table, header + 1, target)
        return from_names(table.path, _plain([_unquoted(line) for line in table.lines[header + 1 :]]))

    rows = {}
    for row in range(first, len(table)):
        cells = table.cells(row)
        if table.delimiter is None and label == len(names) - 1:  # the last cell may hold spaces
            cells = [*cells[:label], " ".join(cells[label:])]
        if target.partial and not spans and not any(cells[label : label + 1]):
            cells = [*cells[:label], "?", *cells[label + 1 :]]
        if len(cells) <= label or not cells[label] or any(cells[len(names) :]):
            raise table.error(row, f"expected {len(names)} cells, with a label in cell {label + 1}")
        rows[row] = cells + [""] * (len(names) - len(cells))
    which = next((names.index(name) for name in _RECORDING if name in names and names.index(name) != label), None)
    if which is not None:
        rows = _of_one_recording(table, rows, which, target)
    if not spans:
        when = next((i for i, name in enumerate(names) if _MOMENT.fullmatch(name)), None)
        if target.partial and when is not None and len(rows) != target.frames:
            moments = {row: [cells[when], cells[when], cells[label]] for row, cells in rows.items()}
            return _segments(table, moments, names[when], target)
        if starts or ends:
            raise table.error(header, "segments need both a start and an end column")
        if names[0] in ("frame", "frames", "index", ""):
            _check_one_row_a_frame(table, [cells[0] for cells in rows.values()])
        return from_names(table.path, _plain([cells[label] for cells in rows.values()]))

    if "behavior type" in names and not target.partial:  # BORIS: point events last no time
        rows = {row: cells for row, cells in rows.items() if cells[names.index("behavior type")].upper() != "POINT"}
    rate = next((cells[i] for cells in rows.values() for i, name in enumerate(names) if name.startswith("fps")), "")
    fps = _decimal(rate)
    start, end = (min(places, key=lambda i: _preference(names[i])) for places in (starts, ends))
    chosen_cells = {row: [cells[start], cells[end], cells[label]] for row, cells in rows.items()}
    if {"start", "end", "start seconds", "end seconds"} <= set(names):  # segkit's own table
        found = _segments(table, chosen_cells, "frame", target)
        pairs = [(names.index(edge), names.index(f"{edge} seconds")) for edge in ("start", "end")]
        marks = [(_decimal(cells[i]) or 0, _decimal(cells[j])) for cells in rows.values() for i, j in pairs]
        return with_stated_times(table.path, found, marks, fps, target)
    timed = replace(target, clock=Clock(fps)) if target.clock is None and fps is not None else target
    return _segments(table, chosen_cells, names[start], timed)


def _of_one_recording(table: Table, rows: dict[int, list[str]], column: int, target: Target) -> dict[int, list[str]]:
    """The target's rows. One that names no recording can only belong to a file's sole recording."""
    owners = {row: cells[column].casefold() for row, cells in rows.items()}
    names = {owners[row]: cells[column] for row, cells in rows.items() if owners[row]}
    if len(names) < (1 if target.partial else 2):
        return rows
    if unowned := [row for row, owner in owners.items() if not owner]:
        raise table.error(unowned[0], f"cell {column + 1} must say which recording this row belongs to")
    chosen = target.among(table.path, list(names.values())).casefold()
    return {row: cells for row, cells in rows.items() if owners[row] == chosen}


def _decimal(cell: str) -> float | None:
    with suppress(ValueError):
        return number(cell, "," if "," in cell else ".")
    return None


def _preference(name: str) -> int:
    """Frames are exact, so they come before times; BORIS's image indices are often empty, so they come last."""
    return 2 if "image" in name else int(ticks_per_second(name) is not None or "time" in name)


def _names_columns(table: Table, row: int) -> bool:
    """Whether the row is a header, not a title or a label that has a word like 'action' in it."""
    cells = table.cells(row)
    if table.delimiter is None and len(cells) > 1:
        return not any(map(_is_time, cells)) and any(map(_is_time, table.cells(row + 1)))
    return not any(map(_is_time, cells))


def _is_unit(cells: list[str]) -> bool:
    return any(ticks_per_second(cell) or cell in ("frame", "frames") for cell in cells if cell.isalpha())


def _is_time(cell: str) -> bool:
    return is_number(cell) or is_moment(cell)


def _numbered_rows(table: Table) -> dict[int, list[str]] | None:
    """The rows below any title, if each starts with a number of its own and goes on."""
    if len({table.cells(row)[0] for row in range(len(table))[-3:]}) < min(3, len(table)):
        return None
    split = replace(table, delimiter=None) if not _is_time(table.cells(-1)[0]) else table
    rows = {row: list(filter(None, split.cells(row))) for row in range(len(table))}
    numbered = {row: cells for row, cells in rows.items() if len(cells) > 1 and _is_time(cells[0])}
    if not numbered or 2 * len(numbered) < len(rows) or len({c[0] for c in numbered.values()}) < len(numbered) * 0.9:
        return None
    if len(numbered) == 1 and len(next(iter(numbered.values()))) > 6:  # all frames on one line
        return None
    if stray := [row for row in range(min(numbered), len(table)) if row not in numbered]:
        raise table.error(stray[0], "expected a frame and a label, or a start, an end and a label, as in other rows")
    return numbered


def _check_one_row_a_frame(table: Table, counts: list[str]) -> None:
    if all(count.isdecimal() for count in counts) and (
        float(counts[0]) > 1 or (np.diff(list(map(float, counts))) != 1).any()
    ):
        raise InputError(
            f"{table.path}: its frame numbers start late, skip or repeat. List all, or use start, end, label"
        )


def _segments(table: Table, rows: dict[int, list[str]], column: str, target: Target) -> Segmentation:
    cells = [cell for row in rows.values() for cell in row[:2]]
    mark = decimal_mark(cells) or ("." if "frame" in column else ",")
    unit = ticks_per_second(column)
    spans: list[Span] = []
    for (row, (start, end, _)), name in zip(rows.items(), _plain([row[2] for row in rows.values()]), strict=True):
        try:
            a, b = (moment(cell) if is_moment(cell) else number(cell, mark) / (unit or 1) for cell in (start, end))
        except ValueError:
            raise table.error(row, f"'{start}' to '{end}' is not a span of frames or seconds") from None
        spans.append((a, b, name))
    whole = all(a % 1 == 0 and b % 1 == 0 for a, b, _ in spans)
    if unit or "time" in column or not whole or any(map(is_moment, cells)) or not spans:
        return from_seconds(table.path, spans, target)
    if "frame" in column:
        return from_counts(table.path, spans, target)
    return from_whole_numbers(table.path, spans, target, decimals=any(mark in cell for cell in cells))


def _one_a_line(table: Table, target: Target) -> list[str]:
    rows = [row for row, line in enumerate(table.lines) if not line.startswith(("# ", "###"))]
    if len(rows) == 1 and target.frames != 1:  # MS-TCN writes all frames on one line
        cells = list(filter(None, table.cells(rows[0])))
        if len(set(cells)) == len(cells) and key(cells[-1]) in _LABEL:
            raise table.error(rows[0], "a header with no labels below it")
        return cells
    names = [_unquoted(table.lines[row]) for row in rows]
    if not names:
        raise InputError(f"{table.path}: no labels")
    # A title is a leading line that never recurs, and stands apart: by a gap, by being text, or by being surplus.
    counts, gaps = (
        Counter("".join(name.casefold().split()) for name in names),
        np.diff([table.numbers[row] for row in rows]),
    )
    lone = next((i for i, name in enumerate(names) if counts["".join(name.casefold().split())] > 1), 0)
    for skip in range(min(lone, 5), 0, -1):
        words_above_numbers = not is_number(names[skip - 1]) and all(map(is_number, set(names[skip:])))
        if words_above_numbers or gaps[skip - 1] > np.median(gaps) or len(names) - skip == target.frames:
            note(f"{table.path.name}: '{names[skip - 1]}' is taken for a title, not a label")
            return names[skip:]
    return names


def _unquoted(line: str) -> str:
    text = line.strip(" \t,;")
    return text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text


def _plain(names: list[str]) -> list[str]:
    """Whole numbers in one spelling, and text without the quote that keeps a spreadsheet from running it."""
    spelling = {name: re.sub(r"^'(?=[=+\-@])", "", name) for name in set(names)}
    if all(is_number(name, ".") and number(name, ".") % 1 == 0 for name in spelling):
        spelling = {name: str(int(number(name, "."))) for name in spelling}
    return [spelling[name] for name in names]
