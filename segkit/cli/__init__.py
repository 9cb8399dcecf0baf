"""The `segkit` command. Its modules parse, call and print; each imports what it calls only when it runs."""

import io
import sys

import typer

from segkit.cli import aligning, catalogue, editing, results, runs, segmenting, summarising, training
from segkit.cli.output import Reporting

app = typer.Typer(cls=Reporting, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"segkit {version('segkit-tas')}")
        raise typer.Exit


@app.callback()
def _root(version: bool = typer.Option(False, "--version", callback=_version, help="Show the version.")) -> None:
    """Split recordings into actions with few or no labels, and align them in time."""


for command in (
    segmenting.segment, editing.edit, summarising.summary, segmenting.extract,
    training.demo, training.train, training.sweep, training.study,
    results.compare, results.table, results.score, results.plot, results.report,
    catalogue.plugins,
):  # fmt: skip
    app.command()(command)
app.add_typer(aligning.app, name="align")
app.add_typer(runs.app, name="runs")
app.add_typer(catalogue.datasets, name="datasets")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no reason to fail
    app(prog_name="segkit")
