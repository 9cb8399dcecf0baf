"""The header and the columns of a table of labels, which the readers of such tables share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from segkit.core.errors import InputError
from segkit.formats.cells import SECONDS_IN, decimal_mark, is_moment, is_number, moment, number, unit_in
from segkit.formats.input_file import InputFile
from segkit.formats.table import Row, Table, key

LABEL_NAMES = (
    "label", "labels", "behavior", "behaviour", "action", "activity", "class", "phase", "step", "trial type", "event",
    "annotation", "prediction", "ground truth", "truth", "cluster", "name",
)  # fmt: skip
_ROLES = {
    "start": re.compile(r"(.* )?(t?start|begin|onset|from|first)(time|frame)?( .*)?"),
    "end": re.compile(r"(.* )?(t?end|t?stop|finish|until|offset|to|last)(time|frame)?( .*)?"),
    "duration": re.compile(r"(duration|dur|length)( .*)?"),
    "moment": re.compile(r"(frames?|time|timestamp|seconds|t)( .*)?|index|"),
}
_HEADER_WITHIN = 40


@dataclass(frozen=True, eq=False)
class Layout:
    """A table of labels. Columns without a header are named after what they hold.

    Attributes:
        table: Its text.
        names: The `key` of each column's name.
        line: The line on which the values start.
    """

    table: Table
    names: list[str]
    line: int
    has_header: bool = True

    @cached_property
    def rows(self) -> list[Row]:
        """The rows below the header, each with a cell for every column."""
        width, rows = len(self.names), []
        for line, cells in self.table.rows():
            if line < self.line or cells[0] == "\\":  # Audacity's line for a label's frequencies
                continue
            if not self.has_header or (self.table.delimiter is None and len(cells) > width):
                cells = self._with_label_joined(cells if self.has_header else _filled(cells))
            if any(cells[width:]):
                raise self.table.error(line, f"expected {width} cells, found {len(cells)}")
            rows.append(Row(line, cells[:width] + [""] * (width - len(cells))))
        if not rows:
            raise self.table.error(self.line - 1, "a header with no labels below it")
        return rows

    def column(self, role: str) -> int | None:
        """The column of times with that role. Of several, frames are exact, so they come before times."""
        first = [row.cells for row in self.table.head if row.line >= self.line][:5]
        named = [i for i, name in enumerate(self.names) if _ROLES[role].fullmatch(name)]
        timed = [i for i in named if any(is_time(cell) for cells in first for cell in cells[i : i + 1])]
        return min(timed, key=lambda i: self.unit(i) == "seconds", default=None) if first else min(named, default=None)

    def holds_times(self, column: int) -> bool:
        """Whether a column's name is that of a start, an end, a duration or a moment."""
        return any(pattern.fullmatch(self.names[column]) for pattern in _ROLES.values())

    def named(self, *names: str) -> int | None:
        """The first of those columns that the table has."""
        return next((self.names.index(name) for name in names if name in self.names), None)

    def unit(self, column: int) -> str | None:
        """Whether a column's name says "frames" or "seconds"."""
        name = self.names[column]
        return "frames" if re.search("frame|index|^$", name) else "seconds" if unit_in(name) or "time" in name else None

    def times(self, rows: Sequence[Row], columns: Sequence[int]) -> tuple[list[list[float]], str | None]:
        """Each row's values in those columns, and their unit as far as the file shows it.

        The unit is "frames", "seconds", "decimals" for whole numbers written like 2.0, or None for plain ones.
        """
        cells = [row.cells[column] for row in rows for column in columns]
        units = set(filter(None, map(self.unit, columns)))
        if len(units) > 1:
            raise InputError(f"{self.table.path}: its columns mix frames and seconds. Give them one unit")
        unit = min(units, default=None)
        try:
            mark = decimal_mark(cells[:200], self.table.path) or "."
        except InputError:  # 1,250 is a number of frames, or of seconds with a decimal comma
            mark = "." if unit == "frames" else ","
        stated = [unit_in(self.names[column]) for column in columns]
        scales = [SECONDS_IN[own or stated[0] or "s"] for own in stated]
        values = [[self._time(row, i, mark, scale) for i, scale in zip(columns, scales, strict=True)] for row in rows]
        if any(value % 1 for row in values for value in row) or any(":" in cell for cell in cells):
            if unit == "frames":
                raise InputError(f"{self.table.path}: its frame numbers must be whole numbers")
            return values, "seconds"
        return values, unit or ("decimals" if any(mark in cell for cell in cells) else None)

    def _time(self, row: Row, column: int, mark: str, scale: float) -> float:
        cell = row.cells[column]
        try:
            return moment(cell) if ":" in cell else number(cell, mark) * scale
        except ValueError:
            problem = f"'{cell}' in column {column + 1} is neither a frame nor a time"
            raise self.table.error(row.line, problem) from None

    def _with_label_joined(self, cells: list[str]) -> list[str]:
        """A label that holds the delimiter was split into several cells."""
        place, surplus = self.named(*LABEL_NAMES), len(cells) - len(self.names)
        if place is None or surplus <= 0:
            return cells
        label = (self.table.delimiter or " ").join(cells[place : place + surplus + 1])
        return [*cells[:place], label, *cells[place + surplus + 1 :]]


def is_time(cell: str) -> bool:
    return is_number(cell) or is_moment(cell)


def layout_of(file: InputFile) -> Layout | None:
    """The layout of a table with times or frame numbers, or with a header; None for plain lines of labels."""
    return _layout(file.table)


@lru_cache(maxsize=1)  # several readers ask about the same file in turn
def _layout(table: Table) -> Layout | None:
    rows = table.head
    for place, row in enumerate(rows[:_HEADER_WITHIN]):
        names, below = [key(cell) for cell in row.cells], rows[place + 1 : place + 3]
        if any(map(is_time, row.cells)) or sum(other.cells == row.cells for other in rows) > 1:
            continue
        line = row.line + 1
        if len(below) > 1 and _are_units(below[0].cells):
            units = [*map(key, below[0].cells), *[""] * len(names)]
            names, line, below = (
                [f"{a} {b}".strip() for a, b in zip(names, units, strict=False)],
                below[1].line,
                below[1:],
            )
        layout = Layout(table, names, line)
        has_label = layout.named(*LABEL_NAMES) is not None
        start, end, when = map(layout.column, ("start", "end", "moment"))
        has_span = start is not None and end not in (None, start)
        has_columns = table.delimiter and below and len(below[0].cells) == len(names) > 1
        is_timed = start is not None or (when is not None and (has_label or (bool(names[when]) and len(names) > 1)))
        if has_span or (has_label and (is_timed or has_columns)) or (is_timed and has_columns):
            return layout
    return _without_header(table) or _without_header(replace(table, delimiter=None))


def _filled(cells: list[str]) -> list[str]:
    """The cells of a row without a header, less the empty ones and a dash between two times."""
    filled = list(filter(None, cells))
    is_range = len(filled) > 3 and filled[1] in ("-", "\u2013", "to") and is_time(filled[2])
    return [filled[0], *filled[2:]] if is_range else filled


def _are_units(cells: list[str]) -> bool:
    return any(cells) and all(key(cell) in ("", "frame", "frames", *SECONDS_IN) for cell in cells)


def _without_header(table: Table) -> Layout | None:
    """Rows of a start, an end and a label, in either order, or of a time and a label. Labels may hold numbers too,
    but they repeat from frame to frame, and times do not."""
    rows = [Row(line, _filled(cells)) for line, cells in table.head if cells[0] != "\\"]
    for names, places in (
        (["start", "end", "label"], (0, 1)),
        (["label", "start", "end"], (-2, -1)),
        (["t", "label"], (0,)),
    ):
        fitting = [row for row in rows if len(row.cells) >= len(names) and all(is_time(row.cells[i]) for i in places)]
        is_one_line_of_labels = len(rows) == 1 and len(rows[0].cells) > 6
        distinct = len({row.cells[places[0]] for row in fitting})
        has_label = len(names) > 2 or not any(
            is_time(r.cells[1]) and not r.cells[1].lstrip("-").isdecimal() for r in fitting
        )
        if has_label and 2 * len(fitting) >= len(rows) and distinct >= 0.9 * len(fitting) and not is_one_line_of_labels:
            return Layout(table, names, fitting[0].line, has_header=False)
    return None
