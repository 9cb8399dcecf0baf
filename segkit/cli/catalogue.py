"""Commands that say what is installed, and what state a dataset is in."""

from dataclasses import asdict
from typing import Annotated

import typer

from segkit.cli.options import DataOptions, FormatOption, given, grouped
from segkit.cli.output import Format, show
from segkit.reports.grid import Grid

datasets = typer.Typer(help="List the dataset adapters, and check a download.", no_args_is_help=True)


def plugins(form: FormatOption = Format.table) -> None:
    """List every component, with its options and the package that it comes from."""
    from segkit.registry.discovery import installed
    from segkit.reports.components import list_plugins

    records = list_plugins()
    rows = [[r["kind"], r["name"], r["package"], r["error"] or r["about"], _spelled(r["options"])] for r in records]
    skipped = [f"Skipped {package}: {reason}" for package, reason in installed().skipped.items()]
    show(form, records, Grid(["kind", "name", "package", "what it is", "options"], rows, footnotes=skipped))


@datasets.command("list")
def list_datasets(form: FormatOption = Format.table) -> None:
    """List the adapters, and where each looks for its data."""
    from segkit.reports import components

    records = components.list_datasets()
    rows = [[r["name"], r["about"], r["root"], "yes" if r["present"] else "no"] for r in records]
    show(form, records, Grid(["name", "what it is", "looked for in", "there"], rows))


@datasets.command()
@grouped
def check(
    data: DataOptions,
    name: Annotated[str | None, typer.Argument(help="The same as --dataset.", show_default=False)] = None,
    form: FormatOption = Format.table,
) -> None:
    """Load every recording, and report the layout, counts, zero rows, length mismatches and failures."""
    from segkit.experiments.checking import check_dataset

    found = check_dataset(given(data) | ({"dataset": name} if name else {}))
    rows = [
        [h.name, h.activity, h.frames, h.dims, h.classes, h.zero_rows, f"SKIPPED: {h.error}" if h.error else None]
        for h in found.recordings
    ]
    for row, health in zip(rows, found.recordings, strict=True):
        row[-1] = row[-1] or "; ".join(health.notes)
    totals = found.totals
    footnotes = [", ".join(f"{key.replace('_', ' ')}: {count:,}" for key, count in totals.items())]
    if found.unused_labels:
        footnotes.append(f"Skipped, as they have labels but no recording: {', '.join(found.unused_labels)}")
    columns = ["recording", "activity", "frames", "dims", "classes", "zero rows", "remarks"]
    show(form, {**totals, **asdict(found)}, Grid(columns, rows, f"Layout: {found.layout}", footnotes))
    if totals["skipped"]:
        raise typer.Exit(1)


def _spelled(options: dict[str, object]) -> str:
    return " ".join(f"{key}={value}" for key, value in options.items())
