"""`segkit runs`."""

from pathlib import Path
from typing import Annotated

import typer

from segkit.cli.options import As, BenchOptions, Db, Force, FormatOption, Protocol, grouped, text
from segkit.cli.output import Format, show, tell, tell_written
from segkit.cli.training import bench_of, show_result
from segkit.reports.grid import Figure, Grid

app = typer.Typer(help="List, inspect, repeat and delete recorded runs.", no_args_is_help=True)
RunId = Annotated[int, typer.Argument(metavar="RUN", help="A run's id.")]


@app.command("list")
def list_runs(db: Db = None, form: FormatOption = Format.table) -> None:
    """List the runs, with the parameters that tell them apart."""
    from segkit.reports.runs import run_json, runs_grid
    from segkit.store.store import NoRunsError, Store

    try:
        with Store(db) as store:
            if not (runs := store.runs()):
                raise store.empty()
    except NoRunsError as error:
        tell(str(error))
        show(form, [])
    else:
        show(form, list(map(run_json, runs)), runs_grid(runs))


@app.command("show")
def show_run(run: RunId, protocol: Protocol = None, db: Db = None, form: FormatOption = Format.table) -> None:
    """Show a run's scores, parameters and recordings. JSON adds segments, loss curves and tracebacks."""
    from segkit.experiments.scoring import result
    from segkit.reports.runs import detail_grids, result_json
    from segkit.store.store import Store

    with Store(db) as store:
        found = result(store, run, protocol)
    grids = detail_grids(found)
    show(form, result_json(found, recordings=form == Format.json), *(grids[:1] if form == Format.csv else grids))


@app.command()
def diff(first: RunId, second: RunId, db: Db = None, form: FormatOption = Format.table) -> None:
    """Show how two runs differ in parameters, data and scores."""
    from segkit.experiments.scoring import result
    from segkit.reports.runs import differences
    from segkit.store.store import Store

    with Store(db) as store:
        found = differences(result(store, first), result(store, second))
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
    from segkit.core.errors import SegkitError, unknown
    from segkit.formats.labels.segment_files import Annotation
    from segkit.reports.exports import Destination
    from segkit.store.store import Store

    with Store(db) as store:
        stored = store.run(run)
        outcomes = [outcome for outcome in store.outcomes(stored) if outcome.segmentations]
    if clusterer and clusterer not in stored.variants:
        raise unknown("clusterer", clusterer, stored.variants)
    if not outcomes:
        raise SegkitError(f"run {run} has no segments")
    found = [Annotation(one.name, one.segmentations[clusterer or stored.variants[0]]) for one in outcomes]
    tell_written(Destination.of(output, kind, [one.name for one in found], force).write(found))


@app.command()
def delete(
    runs: Annotated[list[int], typer.Argument(metavar="RUN...", help="Their ids.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask. Only a terminal is asked.")] = False,
    db: Db = None,
) -> None:
    """Delete runs, with their segments and scores."""
    import sys

    from segkit.store.store import Store

    with Store(db) as store:
        named = ", ".join(str(run.id) for run in store.runs(runs))
        if not yes and sys.stdin.isatty():
            typer.confirm(f"Delete run {named} from {store.path}?", abort=True, err=True)
        store.delete(runs)
    tell(f"deleted run {named}")
