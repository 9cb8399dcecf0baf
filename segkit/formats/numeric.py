"""The numbers in a table: where they start, what their columns are called, and which columns hold none."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, check_size
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.formats.cells import decimal_mark, is_moment, is_number, moment, number
from segkit.formats.table import Table

_SAMPLED_CELLS = 2000
_COMMA_DECIMALS = re.compile(r"\s*(?:[+-]?\d+(?:,\d+)?(?:e[+-]?\d+)?(?:\s+|$))+", re.I)
_MISSING = {"", "nan", "inf", "-inf", "na", "n/a", "#n/a", "null", "none"}


@dataclass(frozen=True)
class Columns:
    """A table's values. `names` is None without a header; `moments` lists the columns written as dates or times."""

    values: Floats
    names: list[str] | None = None
    moments: tuple[int, ...] = ()


def read_columns(table: Table, decimal: str | None) -> Columns:
    table = _with_decimal_commas(table, decimal)
    rows = table.sample(max(9, min(200, _SAMPLED_CELLS // len(table.cells(-1)))))
    sample = [table.cells(row) for row in rows]
    shapes = Counter(shape for shape in map(_shape, sample) if "number" in shape)
    if not shapes:
        raise table.error(-1, f"expected a row of numbers, found '{table.lines[-1][:60]}'")
    shape = shapes.most_common(1)[0][0]
    check_size(len(table), len(shape), table.path)
    mark = decimal or decimal_mark(cell for cells in sample for cell in cells)
    if mark is None:
        raise InputError(f"{table.path}: numbers such as 1,234 read two ways. Pass --decimal , or --decimal .")

    first, names = _start(table, shape)
    # A column counts as text or as empty only if no sampled row has a number in it.
    below = [_shape(cells) for row, cells in zip(rows, sample, strict=True) if row >= first]
    kinds = ["number" if any(s[i : i + 1] == ("number",) for s in below) else kind for i, kind in enumerate(shape)]
    readers: list[Callable[[str], float]] = [
        partial(number, mark=mark) if kind == "number" else moment if kind == "moment" else _ignore for kind in kinds
    ]
    values = _parse(table, [row for row in range(first, len(table)) if table.lines[row][:2] != "# "], readers, mark)

    kept = [i for i, kind in enumerate(kinds) if kind in ("number", "moment")]
    for i in sorted(set(range(len(kinds))) - set(kept)):
        if kinds[i] == "text" or (names and names[i]):
            note(f"{table.path.name}: column {names[i] if names and names[i] else i + 1} holds no numbers; left out")
    return Columns(
        values if len(kept) == len(kinds) else values[:, kept],
        names and [names[i] for i in kept],
        tuple(place for place, i in enumerate(kept) if kinds[i] == "moment"),
    )


def _shape(cells: list[str]) -> tuple[str, ...]:
    return tuple(
        "number"
        if is_number(cell)
        else "empty"
        if cell.lower() in _MISSING
        else "moment"
        if is_moment(cell)
        else "text"
        for cell in cells
    )


def _with_decimal_commas(table: Table, decimal: str | None) -> Table:
    """The table split on spaces, if the commas that seem to separate its cells are decimal marks."""
    lines = [table.lines[row] for row in table.sample(9) if table.lines[row].lstrip(" +-")[:1].isdigit()]
    if table.delimiter != "," or decimal == "." or not lines or not all(map(_COMMA_DECIMALS.fullmatch, lines)):
        return table
    if decimal is None and all(len(line.split()) == 1 for line in lines):
        above = [line for line in table.lines[:20] if not _COMMA_DECIMALS.fullmatch(line)]
        if not above:
            problem = f"'{table.lines[0]}' may be one number or two. Pass --decimal , for one or --decimal . for two"
            raise table.error(0, problem)
        if "," in above[-1]:
            return table
    return replace(table, delimiter=None)


def _start(table: Table, shape: tuple[str, ...]) -> tuple[int, list[str] | None]:
    """The first row of data, and the names in the header above it."""
    numeric = [i for i, kind in enumerate(shape) if kind == "number"]
    for first in range(len(table)):
        cells = table.cells(first)
        found = [cells[i] for i in numeric if i < len(cells)]
        count = sum(is_number(cell) or cell.lower() in _MISSING - {""} for cell in found)
        if 2 * count > len(numeric) or (count and len(cells) == len(shape) and "text" not in _shape(found)):
            break
    if first == 0 and len(cells) == len(shape) and len(table) > 3 and _names_are_numbers(table):
        note(f"{table.path.name}: the first row is taken for a header. If it is a frame, end a number in it with .0")
        return 1, cells
    if _numbers_its_columns(cells) and first + 1 < len(table):
        if len(cells) < 4 and cells[0] == "0":
            note(f"{table.path.name}: the first row is taken for pandas' header. If it is a frame, write its 0 as 0.0")
        return first + 1, [""] * (len(shape) - len(cells)) + cells
    for row in range(max(0, first - 2), first):  # a row of units may follow the names
        names = table.cells(row)
        names = names[1:] if names[0] == "#" and len(names) > len(shape) else names
        if len(names) == len(shape) and 2 * sum(map(bool, names)) >= len(numeric) + (row < first - 1):
            units = table.cells(first - 1) if row < first - 1 else []
            if len(units) == len(names):
                names = [f"{name} {unit}".strip() for name, unit in zip(names, units, strict=True)]
            return first, names
        if len(names) == len(shape) - 1 > 1 and row == first - 1:  # R names no column above its row names
            return first, ["", *names] if shape[-1] != "empty" else [*names, ""]
    return first, None


def _numbers_its_columns(cells: list[str]) -> bool:
    """Whether this is the header that pandas gives to columns without names: 0, 1, 2, ..."""
    named = cells[1:] if not is_number(cells[0]) else cells
    named = named[:-1] if named and not named[-1] else named
    return len(cells) > 1 and bool(named) and named == [str(i) for i in range(len(named))]


def _names_are_numbers(table: Table) -> bool:
    """Whether distinct whole numbers, such as wavelengths or pandas' names reordered, head columns of fractions."""
    names = table.cells(0)
    if len(names) < 3 or _numbers_its_columns(names) or not all(name.isdecimal() for name in names):
        return False
    below = (cell.lstrip("+-") for row in (1, 2, 3) for cell in table.cells(row))
    return len(set(names)) == len(names) and not any(cell.isdecimal() for cell in below)


def _ignore(cell: str) -> float:
    return 0.0


def _parse(table: Table, rows: list[int], readers: list[Callable[[str], float]], mark: str) -> Floats:
    """All rows at once where NumPy can; else cell by cell, which copes with more and can name a fault."""
    lines = [table.lines[row] for row in rows]
    if mark == "," and table.delimiter != ",":
        lines = [line.replace(".", "?").replace(",", ".") for line in lines]
    special: Any = {i: reader for i, reader in enumerate(readers) if not isinstance(reader, partial)}
    try:
        values = np.loadtxt(lines, delimiter=table.delimiter, converters=special, quotechar='"', comments=None, ndmin=2)
        if values.shape == (len(rows), len(readers)) and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    return np.array([_parse_row(table, row, place, readers) for place, row in enumerate(rows)])


def _parse_row(table: Table, row: int, place: int, readers: list[Callable[[str], float]]) -> list[float]:
    cells = table.cells(row)
    if any(cells[len(readers) :]) or any(reader is not _ignore for reader in readers[len(cells) :]):
        raise table.error(row, f"{len(cells)} cells where other rows have {len(readers)}")
    values = []
    for column, (reader, cell) in enumerate(zip(readers, cells + [""] * len(readers), strict=False)):
        try:
            values.append(reader(cell))
        except ValueError:
            what = f"NaN, infinite or missing value '{cell}'" if cell.lower() in _MISSING else f"'{cell}' is no number"
            raise table.error(row, f"{what} in row {place}, column {column} (from 0). Fill or remove it") from None
    return values
