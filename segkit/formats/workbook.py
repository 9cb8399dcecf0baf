"""The sheet of a workbook, as a text table."""

from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.formats.cells import is_number
from segkit.formats.files import reading

MAX_SHEET_CELLS = 20_000_000
_MAX_UNPACKED_BYTES = 1 << 30
_FEW_NUMBERS = 40
_MOST_EMPTY_ROWS = 10_000


class _Sheet(NamedTuple):
    text: str
    numbers: int
    rows: int


def sheet_text(path: Path, wanted: str | None) -> str:
    """The wanted sheet, or the only one that holds more than a few notes, with tabs between its cells."""
    from openpyxl import load_workbook

    with reading(path, "a workbook"), path.open("rb") as file:
        if sum(member.file_size for member in ZipFile(file).infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: past the limit of 1 GB for an unpacked workbook. Save it as CSV")
        pages = load_workbook(file, read_only=True, data_only=True).worksheets
        chosen = [page for page in pages if wanted is None or page.title.casefold() == wanted.casefold()]
        sheets = {page.title: _read(path, page) for page in chosen}
    if not sheets:
        raise InputError(f"{path}: no sheet '{wanted}'. Choose from: {', '.join(page.title for page in pages)}")
    has_numbers = any(sheet.numbers > 2 for sheet in sheets.values())
    sizes = {title: sheet.numbers if has_numbers else sheet.rows for title, sheet in sheets.items()}
    with_data = [title for title, size in sizes.items() if size >= _FEW_NUMBERS or 3 * size > max(sizes.values())]
    if len(with_data) > 1:
        raise InputError(f"{path}: several sheets hold data ({', '.join(with_data)}). Choose one with --key")
    if with_data and sum(bool(sheet.rows) for sheet in sheets.values()) > 1:
        note(f"{path.name}: sheet '{with_data[0]}' is read, as the others hold only notes. --key chooses another")
    return sheets[with_data[0]].text if with_data else ""


def _read(path: Path, page: Any) -> _Sheet:
    page.reset_dimensions()  # some programs state them wrongly, and one stray cell would make every row as wide
    lines, cells, numbers, filled, empty = list[str](), 0, 0, 0, 0
    for row in page.values:
        cells += len(row)
        if cells > MAX_SHEET_CELLS:
            raise InputError(f"{path}: past the limit of {MAX_SHEET_CELLS:,} cells for a sheet. Save it as CSV")
        if row.count(None) == len(row):
            empty += 1
            continue
        if empty > _MOST_EMPTY_ROWS:
            place = f"sheet '{page.title}', row {len(lines) + empty + 1}"
            raise InputError(f"{path}, {place}: a stray cell, {empty:,} rows below the others. Delete it")
        lines += [""] * empty
        empty = 0
        texts = ["" if cell is None else _quoted(str(cell)) for cell in row]
        numbers += sum(map(is_number, texts)) if numbers < 10 * _FEW_NUMBERS else 0
        filled += any(texts)
        lines.append("\t".join(texts))
    empty_row = "\t" if any("\t" in line for line in lines) else ""
    return _Sheet("\n".join(line or empty_row for line in lines), numbers, filled)


def _quoted(cell: str) -> str:
    text = " ".join(cell.split())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
