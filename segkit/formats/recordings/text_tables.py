"""Parsing the values of a text table, or of a workbook's sheet, with pandas."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any

from segkit.core.arrays import check_size
from segkit.core.notes import note
from segkit.formats.cells import MISSING, decimal_mark, is_number, is_value
from segkit.formats.files import read_start, reading
from segkit.formats.input_file import InputFile
from segkit.formats.recordings.columns import Columns
from segkit.formats.recordings.header import Header, find_header
from segkit.formats.table import Row, Table

_QUOTED = re.compile(r'"[^"]*"')
_COMMA_DECIMAL = re.compile(r"[+-]?\d+,\d+(e[+-]?\d+)?", re.I)
_OTHER_HASH = re.compile(r".#|#\S")


def parse_table(file: InputFile) -> Columns:
    """The table's columns. Its first lines show the dialect and where the values start, and pandas parses the rest."""
    import pandas as pd

    if file.suffix == ".xlsx":
        start, encoding, has_line_feeds = file.table, "utf-8", False
    else:
        text, encoding, has_line_feeds = read_start(file.path)
        start = _with_decimal_commas(Table.of(file.path, text), file.options.decimal)
    header = find_header(start)
    check_size(1, header.width, file.path)
    sample = [cell for row in start.head if row.line >= header.line for cell in row.cells[:60]]
    mark = file.options.decimal or decimal_mark(sample[:600], file.path)
    values = start.text.split("\n", header.line - 1)[-1]
    has_comments = "\n# " in values and not _OTHER_HASH.search(values)
    # In one column, an empty line is an empty cell, unless the lines are simply spaced.
    skips_empty_lines = header.width > 1 or 3 * values.count("\n\n") > values.count("\n")

    has_spare_cell = any(len(row.cells) > header.width for row in start.head)  # as a trailing delimiter leaves

    def rows() -> Iterator[Row]:
        """The rows that pandas reads. They are split again only to find or to name a fault."""
        for row in replace(start, text=file.table.text).all_rows():
            is_skipped = (skips_empty_lines and row.cells in ([], [""])) or (
                has_comments and "".join(row.cells[:1])[:1] == "#"
            )
            if row.line >= header.line and not is_skipped:
                yield row

    # pandas miscounts the empty lines of a file whose lines end in a bare carriage return.
    source = file.path.absolute() if has_line_feeds else io.StringIO(file.table.text)
    with reading(file.path, "a table"), warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        try:
            frame = pd.read_csv(
                source,
                sep=start.delimiter or r"\s+",
                header=None,
                names=range(header.width + has_spare_cell),
                skiprows=sum(1 for _ in takewhile(lambda row: row.line < header.line, start.all_rows())),
                decimal=mark or ".",
                skipinitialspace=f"{start.delimiter} " in values,
                skip_blank_lines=skips_empty_lines,
                comment="#" if has_comments else None,
                encoding=encoding,
                encoding_errors="replace",
                compression=None,
            )
        except pd.errors.ParserError:
            _check_rows(start, rows(), header)
            raise
    has_surplus = (has_spare_cell and frame.pop(header.width).count()) or not isinstance(frame.index, pd.RangeIndex)
    frame = _without_footer(start, frame, rows)
    may_be_short = header.needed > 1 and frame[header.needed - 1].hasnans
    if has_surplus or (may_be_short and not _has_all_delimiters(file, start, header, len(frame))):
        _check_rows(start, islice(rows(), len(frame)), header)
    levels = header.names
    frame.columns = pd.MultiIndex.from_arrays(levels) if levels[1:] else levels[0] if levels else [""] * header.width
    return Columns(frame, mark, lambda row: f"line {next(islice(rows(), row, None)).line}")


def _with_decimal_commas(table: Table, decimal: str | None) -> Table:
    """The table split on spaces, if the commas that seem to separate its cells are decimal marks."""
    if table.delimiter != "," or decimal == ".":
        return table
    head = [_QUOTED.sub("_", line).split() for line in islice(table.lines(), 40) if line.strip()]
    numbers = [words for words in head if any(map(is_number, words))]
    if len(numbers) < len(head) / 2 or not all(
        _COMMA_DECIMAL.fullmatch(word) for row in numbers for word in row if "," in word
    ):
        return table
    if decimal is None and all(len(words) == 1 for words in numbers):
        names = [words for words in head if words not in numbers]
        if not names:
            problem = f"'{numbers[0][0]}' may be one number or two. Pass --decimal , for one or --decimal . for two"
            raise table.error(table.head[0].line, problem)
        if "," in "".join(names[-1]):
            return table
    return replace(table, delimiter=None)


def _has_all_delimiters(file: InputFile, start: Table, header: Header, rows: int) -> bool:
    values = file.table.text.split("\n", header.line - 1)[-1]
    return start.delimiter is not None and values.count(start.delimiter) == rows * (header.width - 1)


def _without_footer(table: Table, frame: Any, rows: Callable[[], Iterator[Row]]) -> Any:
    """Without the empty rows and the lines of words at the end. A row of NaN is a frame."""
    last = frame.iloc[-1:]
    if (
        not len(frame)
        or last.iloc[:, 1:].count().any()
        or (frame.shape[1] == 1 and last[0].dtype.kind in "fiub" and last[0].count())
    ):
        return frame
    ending = list(takewhile(lambda row: _is_footer(row, frame.shape[1]), reversed(list(rows()))))
    if worded := [row for row in ending if any(row.cells)]:
        note(f"{table.path.name}: the text from line {worded[-1].line} on is taken for a footer")
    return frame.iloc[: len(frame) - len(ending)]


def _is_footer(row: Row, width: int) -> bool:
    first = "".join(row.cells[:1])
    is_words = not is_value(first) and first.casefold() not in MISSING and (width > 1 or first.startswith("#"))
    return not any(row.cells[1:]) and (is_words or not first)


def _check_rows(table: Table, rows: Iterator[Row], header: Header) -> None:
    """Raise for a row with too many or too few cells. The last may be short, as where a logger was switched off."""
    short = None
    for row in (row for row in rows if any(row.cells)):
        if short or any(row.cells[header.width :]) or len(row.cells) > header.width + 1:
            line, cells = short or row
            raise table.error(line, f"{len(cells)} cells where other rows have {header.width}")
        short = row if len(row.cells) < header.needed else None
