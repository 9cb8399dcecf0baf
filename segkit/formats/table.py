"""The dialect and the rows of a text table."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from segkit.core.errors import InputError
from segkit.formats.cells import is_number

_DELIMITERS = "\t;|,"  # commas come last, as they may be decimal marks
_LINE = re.compile(r".*\n|.+")
_QUOTED = re.compile(r'"[^"]*"')
_HEAD_ROWS = 300
_HEAD_CELLS = 20_000


class Row(NamedTuple):
    """A row's cells without the spaces around them, and the line on which it starts, from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Text with one delimiter between its cells. None stands for runs of spaces."""

    path: Path
    text: str
    delimiter: str | None
    is_sheet: bool = False
    """Whether it comes from a workbook, whose rows end with their last filled cell."""

    @classmethod
    def of(cls, path: Path, text: str) -> Table:
        """The table whose delimiter most lines below any title hold. Of several, the one that parts most numbers."""
        filled = (match[0].strip(" \n") for match in _LINE.finditer(text) if not match[0].isspace())
        lines = [line[:400] for line in islice(filled, _HEAD_ROWS)]
        body = _QUOTED.sub("", "\n".join(lines[len(lines) // 2 :][-40:]) if _pairs_quotes(lines) else "\n".join(lines))
        rows = body.split("\n")
        common = (mark for mark in _DELIMITERS if 2 * sum(mark in row for row in rows) > len(rows))
        return cls(path, text, max(common, key=lambda mark: sum(map(is_number, rows[-1].split(mark))), default=None))

    def lines(self) -> Iterator[str]:
        return (match[0] for match in _LINE.finditer(self.text))

    def all_rows(self) -> Iterator[Row]:
        """Every row, the empty ones too."""
        lines = self.lines() if self.delimiter else (line.replace("\t", " ").strip() + "\n" for line in self.lines())
        reader, line = csv.reader(lines, delimiter=self.delimiter or " ", skipinitialspace=True), 1
        try:
            for cells in reader:
                yield Row(line, [cell.strip() for cell in cells])
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, str(error)) from error

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything."""
        return (row for row in self.all_rows() if any(row.cells))

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that hold anything: enough to find a title, a header and what the columns hold."""
        return self.first(self.rows())

    def first(self, rows: Iterator[Row]) -> list[Row]:
        """As many of those rows as `head` takes."""
        taken, cells = [], 0
        for row in islice(rows, _HEAD_ROWS):
            taken.append(row)
            cells += len(row.cells)
            if cells > _HEAD_CELLS and len(taken) >= 12:
                break
        if not taken:
            raise InputError(f"{self.path}: the file is empty")
        return taken

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")


def key(name: str) -> str:
    """A column's name without what varies between those who type it: `Start (s)` is `start s`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _pairs_quotes(lines: list[str]) -> bool:
    """Whether no quoted cell runs over several lines."""
    return not any(line.count('"') % 2 for line in lines)
