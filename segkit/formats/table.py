"""Rows and cells of a text table or a spreadsheet."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.formats.files import read_text, reading

_BLANK = re.compile(r'[\s,;|"]*')


@dataclass(frozen=True)
class Table:
    """The rows that are not empty, with their line numbers. A `delimiter` of None means runs of spaces."""

    path: Path
    lines: list[str]
    numbers: list[int]
    delimiter: str | None

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, row: int) -> list[str]:
        line = self.lines[row] if self.delimiter else self.lines[row].replace("\t", " ").strip()
        try:
            cells = next(csv.reader([line], delimiter=self.delimiter or " ", skipinitialspace=True))
        except csv.Error as error:
            raise self.error(row, str(error)) from error
        return [cell.strip() for cell in cells]

    def sample(self, count: int) -> range:
        """About `count` rows from all over the table, last first."""
        return range(len(self) - 1, -1, -max(1, len(self) // count))

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.numbers[row]}: {problem}")


def read_table(path: Path, sheet: str | None = None) -> Table:
    spreadsheet = path.suffix.lower() == ".xlsx"
    rows = _sheet_lines(path, sheet) if spreadsheet else read_text(path).splitlines()
    delimiter = "\t" if spreadsheet else _usual_delimiter(rows)
    if delimiter and not spreadsheet and any(line.count('"') % 2 for line in rows if '"' in line):
        with reading(path, "a table"):
            rows = _whole_rows(rows, delimiter)
    numbers = [number for number, line in enumerate(rows, 1) if not _BLANK.fullmatch(line)]
    if not numbers:
        raise InputError(f"{path}: the file is empty")
    within = range(numbers[min(3, len(numbers) - 1)], numbers[-1])  # below any title
    if hollow := [number for number in sorted(set(within) - set(numbers)) if rows[number - 1].strip(" ")]:
        note(f"{path.name}: {len(hollow)} rows of empty cells, from line {hollow[0]}, do not count as frames")
    return Table(path, [rows[number - 1] for number in numbers], numbers, delimiter)


def key(name: str) -> str:
    """A column's name without what varies between those who type it: `Start (s)` is `start s`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _whole_rows(lines: list[str], delimiter: str) -> list[str]:
    """A row whose quoted cell runs over several lines is joined onto its first, and leaves the others empty."""
    reader, rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), list[str]()
    for _ in reader:
        spanned = lines[len(rows) : reader.line_num]
        unclosed = (row := " ".join(spanned)).count('"') % 2
        rows += spanned if unclosed else [row, *[""] * (len(spanned) - 1)]
    return rows


def _usual_delimiter(rows: list[str]) -> str | None:
    lines = [line for line in rows if not _BLANK.fullmatch(line)]
    return mode(map(_delimiter, lines[:: -max(1, len(lines) // 9)])) if lines else None


def _delimiter(line: str) -> str | None:
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # commas come last, as they may be decimal marks
    try:
        return sniffer.sniff(line.strip(" ")[:400], "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return None


def _sheet_lines(path: Path, sheet: str | None) -> list[str]:
    from openpyxl import load_workbook

    with reading(path, "a spreadsheet"), path.open("rb") as file:
        filled = {}
        for page in load_workbook(file, read_only=True, data_only=True).worksheets:
            page.reset_dimensions()  # some programs state them wrongly
            rows = list(page.values) if sheet in (None, page.title) else []
            if any(cell is not None for row in rows for cell in row):
                filled[page.title] = rows
    if len(filled) > 1:
        raise InputError(f"{path}: several sheets hold data ({', '.join(filled)}). Choose one with --key")
    if sheet and not filled:
        raise InputError(f"{path}: no sheet '{sheet}' with data")
    rows = next(iter(filled.values()), [])
    width = max(map(len, rows), default=0)
    cells = (["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows)
    return ["\t".join(row + [""] * (width - len(row))) for row in cells]
