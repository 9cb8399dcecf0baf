"""`segkit summary`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from segkit.cli.options import Force, FormatOption, LabelChoice, grouped, listed_steps, text
from segkit.cli.output import Format, show, tell_written
from segkit.reports.grid import Figure, Grid


class Table(StrEnum):
    actions = "actions"
    durations = "durations"
    transitions = "transitions"
    cycles = "cycles"


@grouped
def summary(
    labels: Annotated[list[Path], Argument(metavar="LABELS...", help="Label files of any tool, or folders of them.")],
    choice: LabelChoice,
    table: Annotated[
        Table | None,
        Option(case_sensitive=False, help="Only this table. JSON and CSV hold one, by default `actions`."),
    ] = None,
    steps: Annotated[str | None, text("A,B,C", "The steps of a cycle. Default: the commonest way round.")] = None,
    fps: Annotated[float | None, text("F", "Frames a second, for files that do not say.")] = None,
    plot: Annotated[Path | None, text("FILE", "Draw it: .png, .pdf or .svg.", "-o", "--plot")] = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Tabulate the time, count and durations of each action, its transitions, and the cycles of repeated work."""
    from segkit import summaries
    from segkit.formats.files import check_output
    from segkit.label_files import label_files, read_all_labels
    from segkit.reports import overview, style

    if plot:
        check_output(plot, style.PICTURE_SUFFIXES, force, label_files(labels).values())
    results, order = read_all_labels(labels, fps, **vars(choice)), listed_steps(steps)
    makers = {
        Table.actions: lambda: summaries.summary(results),
        Table.durations: lambda: summaries.durations(results),
        Table.transitions: lambda: summaries.transitions(results),
        Table.cycles: lambda: summaries.cycles(results, order),
    }
    if table or form in (Format.json, Format.csv):
        chosen = [table or Table.actions]
    else:
        chosen = list(Table) if order or summaries.is_repeated_work(results) else list(Table)[:-1]
    tables = {name: makers[name]() for name in chosen}
    if plot:
        style.save(overview.overview_figure(results), plot)
        tell_written([plot])
    show(form, tables[chosen[0]], *(_grid(name, rows, exact=form == Format.csv) for name, rows in tables.items()))


def _grid(title: str, rows: list[dict[str, Any]], exact: bool) -> Grid:
    """A cycle's steps each get a column, and a column that is empty throughout is left out."""
    flat = [
        [pair for key, value in row.items() for pair in (value.items() if isinstance(value, dict) else [(key, value)])]
        for row in rows
    ]
    columns = [i for i in range(len(flat[0]) if flat else 0) if exact or any(row[i][1] is not None for row in flat)]

    def shown(cell: Any) -> Any:
        if isinstance(cell, list):
            return ", ".join(cell)
        return Figure(f"{cell:.2f}") if isinstance(cell, float) and not exact else cell

    return Grid([flat[0][i][0] for i in columns], [[shown(row[i][1]) for i in columns] for row in flat], title)
