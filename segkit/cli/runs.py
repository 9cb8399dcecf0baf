"""`segkit runs`."""

from pathlib import Path
from typing import Annotated

import typer

from segkit.cli.options import As, BenchOptions, DataOptions, Db, Force, FormatOption, Protocol, given, grouped, text
from segkit.cli.output import Format, show, tell, tell_written
from segkit.cli.training import bench_of, show_result
from segkit.reports.grid import Figure, Grid

app = typer.Typer(help="List, inspect, repeat and delete recorded runs.", no_args_is_help=True)
RunId = Annotated[int, typer.Argument(metavar="RUN", help="A run's id.")]


@app.command("list")
def list_runs(db: Db = None, form: FormatOption = Format.table) -> None:
    """List the runs, with the parameters that tell them apart."""
    from segkit.bench import Bench
    from segkit.reports.runs import run_json, runs_grid
    from segkit.store.store import no_runs

    runs, data = Bench(db).listed()
    if not runs:
        tell(str(no_runs(db)))
    show(form, list(map(run_json, runs)), *[runs_grid(runs, data)] * bool(runs))


@app.command("show")
def show_run(
    run: RunId,
    protocol: Protocol = None,
    per_recording: Annotated[bool, typer.Option("--per-recording", help="Only each recording's scores.")] = False,
    db: Db = None,
    form: FormatOption = Format.table,
) -> None:
    """Show a run's scores, parameters and recordings. JSON adds segments, loss curves and tracebacks."""
    from segkit.bench import Bench
    from segkit.reports.runs import detail_grids, recording_grid, result_json

    if per_recording:
        records = Bench(db).recording_records(run, protocol)
        show(form, records, recording_grid(records, exact=form == Format.csv))
        return
    found = Bench(db).result(run, protocol)
    grids = detail_grids(found)
    show(form, result_json(found, recordings=form == Format.json), *(grids[:1] if form == Format.csv else grids))


@app.command()
@grouped
def record(
    predictions: Annotated[Path, typer.Argument(help="A folder of label files, or one file for all recordings.")],
    name: Annotated[str, text("NAME", "What tables call the tool.", "--name")],
    data: DataOptions,
    protocol: Protocol = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Runs of one name are averaged over their seeds.")] = 0,
    db: Db = None,
    form: FormatOption = Format.table,
) -> None:
    """Record another tool's predictions as a run."""
    from segkit.bench import Bench

    params = given(data) | {"seed": seed} | ({"protocol": protocol} if protocol else {})
    show_result(Bench(db).record(predictions, name, params), form)


@app.command()
def diff(first: RunId, second: RunId, db: Db = None, form: FormatOption = Format.table) -> None:
    """Show how two runs differ in parameters, data and scores."""
    from segkit.bench import Bench

    found = Bench(db).diff(first, second)
    rows = [[key, *pair] for key, pair in found["params"].items()]
    rows += [[key, *(x if x is None else Figure(f"{x:.2f}") for x in pair)] for key, pair in found["scores"].items()]
    show(form, {"runs": [first, second], **found}, Grid(["", f"run {first}", f"run {second}"], rows))


@app.command()
@grouped
def rerun(
    run: RunId,
    where: BenchOptions,
    root: Annotated[Path | None, text("DIR", "Where the data is now, if it has moved.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Make a new run with a recorded one's parameters."""
    bench = bench_of(where, {})
    found = bench.rerun(run, root)
    show_result(found, form)


@app.command()
def export(
    run: RunId,
    output: Annotated[Path, text("PATH", "A .csv or .json file for all recordings, or a folder.", "-o", "--output")],
    kind: As = None,
    clusterer: Annotated[str | None, text("NAME", "Whose segments. Default: the run's first.")] = None,
    force: Force = False,
    db: Db = None,
) -> None:
    """Write a run's segments to files."""
    from segkit.bench import Bench

    tell_written(Bench(db).export(run, output, kind, clusterer, force))


@app.command()
def delete(
    runs: Annotated[list[int], typer.Argument(metavar="RUN...", help="Their ids.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Only a terminal is asked.")] = False,
    db: Db = None,
) -> None:
    """Delete runs, with their segments and scores."""
    import sys

    from segkit.bench import Bench
    from segkit.store.store import store_path

    named = ", ".join(map(str, runs))
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Delete run {named} from {store_path(db)}?", abort=True, err=True)
    Bench(db).delete(runs)
    tell(f"deleted run {named}")
