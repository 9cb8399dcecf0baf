"""Where a table's values start, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass

from segkit.formats.cells import MISSING, is_number, is_value
from segkit.formats.table import Row, Table

_EXAMINED_COLUMNS = 60
_UNIT = re.compile(
    r"|-|[\[(].*[\])]|.*[/°%].*|[kmcnuµμ]?([gsmnvatwjlcfk]|pa|hz|bar|rad|ohm|sec|lux|lx|mol)"
    r"|deg\w*|px|pixels?|[br]pm|db|min|h|seconds|counts?|gauss|dps|a\.?u\.?|ppm|mmhg",
    re.I,
)
_DEEPLABCUT_LEVELS = ("scorer", "individuals", "bodyparts", "coords")


@dataclass(frozen=True)
class Header:
    """What stands above a table's values.

    Attributes:
        line: The line on which the values start, from 1.
        width: The number of columns.
        needed: The cells that a row must have to reach its last value.
        names: A list of names for each row of the header: none, one, or DeepLabCut's three or four.
    """

    line: int
    width: int
    needed: int
    names: list[list[str]]


def find_header(table: Table) -> Header:
    """The header is the last row of names above the first full row of values. Whatever is above it is a title."""
    rows = table.head
    levels = [row for row in rows if row.cells[0].casefold() in _DEEPLABCUT_LEVELS]
    if len(levels) > 1 and levels[-1].cells[0].casefold() == "coords":
        width = len(levels[-1].cells)
        return Header(levels[-1].line + 1, width, width, [row.cells for row in levels])

    body = [row.cells for row in rows[len(rows) // 2 :]]
    widths = Counter(len(cells) for cells in body)
    width = max(widths, key=lambda count: (widths[count], count))
    valued = [i for i in range(min(width, _EXAMINED_COLUMNS)) if _holds_values(body, i)]
    if not valued:
        raise table.error(rows[-1].line, f"expected a row of numbers, found '{' '.join(rows[-1].cells)[:60]}'")
    needed = 0 if table.is_sheet else width - 1 if width > _EXAMINED_COLUMNS else valued[-1] + 1
    first = next((i for i, row in enumerate(rows) if _is_values(row, valued)), len(rows) // 2)

    place = _row_of_names(rows[:first], valued)
    if place is None and _names_are_numbers(rows[first:], valued):
        place = first
    if place is None:
        start = next(i for i, row in enumerate(rows) if i == first or all(map(is_number, filter(None, row.cells))))
        return Header(rows[start].line, width, needed, [])
    names, below = _aligned(rows[place].cells, body, width), rows[place + 1 : first]
    if below and _is_units(below[0]):
        units = [*below[0].cells, *[""] * len(names)]
        names, place = [f"{name} {unit}".strip() for name, unit in zip(names, units, strict=False)], place + 1
    next_line = rows[place + 1].line if rows[place + 1 :] else rows[place].line + 1
    return Header(next_line, len(names), needed, [names])


def _holds_values(body: list[list[str]], column: int) -> bool:
    filled = [cells[column] for cells in body[:40] if column < len(cells) and cells[column].casefold() not in MISSING]
    return bool(filled) and 2 * sum(map(is_value, filled)) >= len(filled)


def _is_values(row: Row, valued: list[int]) -> bool:
    """Whether the columns that hold values hold nothing else in this row. A missing value counts as one."""
    cells = [row.cells[i] for i in valued if i < len(row.cells)]
    return any(cells) and all(is_value(cell) or cell.casefold() in MISSING for cell in cells) and not _is_units(row)


def _is_units(row: Row) -> bool:
    return all(_UNIT.fullmatch(cell) and not is_value(cell) for cell in row.cells)


def _row_of_names(above: list[Row], valued: list[int]) -> int | None:
    """The last row with a cell for nearly every value. One whose cells are different words comes before any other."""
    full = [i for i, row in enumerate(above) if sum(map(bool, row.cells)) > (len(valued) - 1) * 0.6]
    full = [i for i in full if len(valued) == 1 or any(above[i].cells[1:])]  # a title fills only its first cell
    words = [i for i in full if not any(is_value(cell) for cell in above[i].cells)]
    distinct = [i for i in words if len(set(above[i].cells) - {""}) == sum(map(bool, above[i].cells))]
    names = [i for i in distinct if not (i - 1 in words and _is_units(above[i]) and _same_width(above, i))]
    nearby = [i for i in names if i >= len(above) - 3 and (i == full[-1] or _same_width(above, i + 1))]
    return max(nearby or full, default=None)


def _same_width(rows: list[Row], place: int) -> bool:
    """Whether the row before this one has a cell above each of its cells."""
    upper, lower = (sum(map(bool, row.cells)) for row in rows[place - 1 : place + 1])
    return upper >= lower


def _names_are_numbers(rows: list[Row], valued: list[int]) -> bool:
    """Whether the first row is pandas' 0, 1, 2, or other distinct whole numbers above columns of fractions."""
    names = [cell for cell in rows[0].cells if cell]
    if len(rows) < 2 or len(rows[0].cells) < 2 or not all(map(str.isdecimal, names)):
        return False
    if names == [str(i) for i in range(len(names))]:
        return True
    below = [row.cells[i].lstrip("+-") for row in rows[1:4] for i in valued if i < len(row.cells)]
    return len(set(names)) == len(names) > 2 and not any(map(str.isdecimal, below))


def _aligned(names: list[str], body: list[list[str]], width: int) -> list[str]:
    """A name for each column. NumPy starts its header with #, and R leaves the column of row names without one."""
    names = names[1:] if names[0] == "#" and len(names) > width else [names[0].lstrip("# "), *names[1:]]
    if len(names) == width - 1 and all(cells[-1] for cells in body):
        return ["", *names]
    return names + [""] * (width - len(names))
