"""Which rows of a table belong to which recording, and which of them the user means."""

from collections.abc import Sequence

from segkit.core.errors import InputError
from segkit.formats.input_file import InputFile
from segkit.formats.labels.layout import Layout
from segkit.formats.table import Row

_CHOICES = {"subject": ("subject",), "tier": ("tier",), "category": ("behavioral category", "category")}


def by_recording(layout: Layout, column: int | None) -> dict[str, list[Row]]:
    """The rows of each recording that the column names. A row that names none can only belong to the sole one."""
    if column is None:
        return {"": layout.rows}
    spelling: dict[str, str] = {}
    groups: dict[str, list[Row]] = {}
    for row in layout.rows:
        groups.setdefault(spelling.setdefault(row.cells[column].casefold(), row.cells[column]), []).append(row)
    if "" in groups and len(groups) > 2:
        raise layout.table.error(groups[""][0].line, f"cell {column + 1} must say which recording this row belongs to")
    return {max(groups): layout.rows} if "" in groups else groups


def chosen_rows(file: InputFile, layout: Layout, rows: Sequence[Row]) -> list[Row]:
    """The rows of the subject, the tier and the category that the options name."""
    for option, names in _CHOICES.items():
        column, wanted = layout.named(*names), getattr(file.options, option)
        if column is not None and wanted is not None:
            kept = [row for row in rows if row.cells[column].casefold() == wanted.casefold()]
            if not kept:
                raise InputError(f"{file.path}: no {option} '{wanted}'. Choose from: {_listed(rows, column)}")
            rows = kept
    return list(rows)


def refuse_several(file: InputFile, layout: Layout, rows: Sequence[Row], options: Sequence[str]) -> None:
    """Raise if the rows have several values for one of those options."""
    for option in options:
        column = layout.named(*_CHOICES[option])
        if column is not None and len({row.cells[column].casefold() for row in rows}) > 1:
            raise InputError(
                f"{file.path}: it has more than one {option}: {_listed(rows, column)}. Pass --{option} NAME"
            )


def _listed(rows: Sequence[Row], column: int) -> str:
    return ", ".join(map(repr, dict.fromkeys(row.cells[column] for row in rows)))
