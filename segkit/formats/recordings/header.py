"""Where a table's values start, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass

from segkit.core.notes import note
from segkit.formats.cells import MISSING, SECONDS_IN, is_number, is_value
from segkit.formats.table import Row, Table

_EXAMINED_COLUMNS = 60
_UNIT = re.compile(
    r"|-|[\[(].*[\])]|.*[/°%].*|[kmcnuµμ]?([gsmnvatwjlcfk]|pa|hz|bar|rad|ohm|sec|lux|lx|mol)"
    r"|deg\w*|px|pixels?|[br]pm|db|min|h|seconds|counts?|gauss|dps|a\.?u\.?|ppm|mmhg|volts?",
    re.I,
)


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
    rows = table.first(row for row in table.rows() if not all(cell.casefold() in MISSING for cell in row.cells))
    if (last := next((i for i, row in enumerate(rows[:8]) if i and _is_coordinates(row)), None)) is not None:
        width = len(rows[last].cells)
        levels = [row.cells for row in rows[: last + 1] if len(row.cells) == width and all(row.cells[1:])]
        return Header(rows[last].line + 1, width, 0 if table.is_sheet else width, levels[-4:])

    body = [row.cells for row in rows[len(rows) // 2 :][-40:]]
    widths = Counter(len(cells) for cells in body)
    width = max(widths, key=lambda count: (widths[count], count))
    valued = [i for i in range(min(width, _EXAMINED_COLUMNS)) if _holds_values(body, i)]
    if not valued:
        raise table.error(rows[-1].line, f"expected a row of numbers, found '{' '.join(rows[-1].cells)[:60]}'")
    needed = width - 1 if width > _EXAMINED_COLUMNS else valued[-1] + 1
    if table.is_sheet:
        width, needed = max(len(row.cells) for row in rows), 0
    first = next((i for i, row in enumerate(rows) if _is_values(row, valued)), len(rows) // 2)

    place = _row_of_names(rows[:first], valued)
    if place is None and _names_are_numbers(rows[first:], valued):
        note(f"{table.path.name}: the first row is taken for a header. If it is a frame, end a number in it with .0")
        place = first
    if place is None:
        start = next(row for row in table.rows() if row.line == rows[first].line or _is_data(row, width))
        return Header(start.line, width, needed, [])
    names = _aligned(rows[place].cells, body, width)
    if place and len(rows[place - 1].cells) == len(names) and all(rows[place - 1].cells):  # a header of two rows
        names = [name or upper for name, upper in zip(names, rows[place - 1].cells, strict=True)]
    if place + 1 < first and _is_units(rows[place + 1]):
        place, units = place + 1, [*rows[place + 1].cells, *[""] * len(names)]
        names = [f"{name} {unit}".strip() for name, unit in zip(names, units, strict=False)]
    if table.delimiter is None and len(names) > width:  # a title, or names with spaces, which cannot be told apart
        names = [""] * width
    below = (row.line for row in table.all_rows() if row.line > rows[place].line and row.cells)
    return Header(next(below, rows[place].line + 1), len(names), needed, [names])


def _is_coordinates(row: Row) -> bool:
    """Whether this is the last row of DeepLabCut's header."""
    names = {cell.casefold() for cell in row.cells}
    return names <= {"coords", "x", "y", "z", "likelihood"} and bool(names & {"coords", "likelihood"})


def _is_data(row: Row, width: int) -> bool:
    """Whether a row above the first full one is a frame with a fault, and no title."""
    is_whole = len(row.cells) == width
    has_measurement = _has_measurement(row)
    is_bare = all(is_number(cell) or cell.casefold() in MISSING for cell in row.cells)
    return (is_whole and has_measurement) or (is_bare and (is_whole or has_measurement))


def _has_measurement(row: Row) -> bool:
    return any(is_number(cell) and not cell.isdecimal() for cell in row.cells)


def _holds_values(body: list[list[str]], column: int) -> bool:
    filled = [cells[column] for cells in body[:40] if column < len(cells) and cells[column].casefold() not in MISSING]
    return bool(filled) and 2 * sum(map(is_value, filled)) >= len(filled)


def _is_values(row: Row, valued: list[int]) -> bool:
    """Whether the columns that hold values hold nothing else in this row. A missing value counts as one."""
    cells = [row.cells[i] for i in valued if i < len(row.cells)]
    is_filled = sum(map(bool, cells)) >= min(2, len(valued))
    return is_filled and all(is_value(cell) or cell.casefold() in MISSING for cell in cells)


def _is_units(row: Row) -> bool:
    """Whether half of the cells are known units, or one is and others repeat, as no names would."""
    cells = list(filter(None, row.cells))
    known = sum(bool(_UNIT.fullmatch(cell)) or cell.casefold() in SECONDS_IN for cell in cells)
    return not any(map(is_value, cells)) and (2 * known >= len(cells) or (known > 0 and len(set(cells)) < len(cells)))


def _row_of_names(above: list[Row], valued: list[int]) -> int | None:
    """The last row with a cell for nearly every value. One whose cells are different words comes before any other."""
    full = [i for i, row in enumerate(above) if sum(map(bool, row.cells)) > (len(valued) - 1) * 0.6]
    full = [i for i in full if len(valued) == 1 or any(above[i].cells[1:])]  # a title fills only its first cell
    words = [i for i in full if not any(map(is_value, above[i].cells[: valued[-1] + 1]))]
    distinct = [i for i in words if len(set(above[i].cells) - {""}) == sum(map(bool, above[i].cells))]
    names = [i for i in distinct if not (i - 1 in words and _is_units(above[i]) and _same_width(above, i))]
    nearby = [i for i in names if i >= len(above) - 3 and (i == full[-1] or _same_width(above, i + 1))]
    mixed = [i for i in full if i in words or not _has_measurement(above[i])]
    return max(nearby or mixed, default=None)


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
    if len(names) > width:  # a unit in brackets belongs to the name before it
        names = re.sub(r"\n(?=[(\[])", " ", "\n".join(names)).split("\n")
    names = names[1:] if names[0] in ("#", "%") and len(names) > width else [names[0].lstrip("# "), *names[1:]]
    if len(names) == width - 1 and all(cells[-1] for cells in body):
        return ["", *names]
    return names + [""] * (width - len(names))
