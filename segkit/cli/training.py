"""Commands that make runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segkit.cli.options import (
    BenchOptions,
    DataOptions,
    FormatOption,
    Gamma,
    MethodOptions,
    SegmentationOptions,
    TaskOptions,
    given,
    grouped,
    text,
)
from segkit.cli.output import Format, show, tell
from segkit.core.errors import UsageError

if TYPE_CHECKING:
    from segkit.bench import Bench
    from segkit.experiments.scoring import Result

_MOST_TOLD = 10


@grouped
def demo(where: BenchOptions, form: FormatOption = Format.table) -> None:
    """Train on built-in synthetic recordings, to see segkit work."""
    tell("These recordings are synthetic: the scores say nothing about real data.")
    train_once({"dataset": "synthetic", "loss": "hellinger"}, where, form)
    tell("Next: segkit sweep --dataset synthetic --vary window=10,50,auto")


@grouped
def train(
    data: DataOptions,
    how: MethodOptions,
    segmentation: SegmentationOptions,
    task: TaskOptions,
    where: BenchOptions,
    form: FormatOption = Format.table,
) -> None:
    """Run one method on a dataset, score it and record the run."""
    train_once(given(data, how, segmentation, task), where, form)


@grouped
def sweep(
    data: DataOptions,
    how: MethodOptions,
    segmentation: SegmentationOptions,
    task: TaskOptions,
    where: BenchOptions,
    vary: Annotated[list[str] | None, text("KEY=V1,V2", "Values to try; + joins a list in one. Repeatable.")] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Seeds for each setting.")] = 1,
    gamma: Gamma = None,
    form: FormatOption = Format.table,
) -> None:
    """Run a grid of settings. The same command resumes it."""
    from segkit.experiments.config import assignments

    params = given(data, how, segmentation, task) | ({"gamma": gamma} if gamma else {})
    axes: dict[str, list[str]] = {}
    for key, values in assignments(vary or [], "--vary"):
        axes.setdefault(key, []).extend(filter(None, map(str.strip, values.split(","))))
    bench = bench_of(where, params)
    runs = bench.sweep(params, axes, seeds)
    _show_tables(bench, [("", runs, list(axes))], form)


@grouped
def study(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A built-in study, `all`, or a TOML file.")],
    data: DataOptions,
    how: MethodOptions,
    segmentation: SegmentationOptions,
    where: BenchOptions,
    seeds: Annotated[int | None, text("N", "Seeds for each setting. Default: the study's, usually 3.")] = None,
    source: Annotated[bool, typer.Option("--show", help="Print the study's file, to copy, and stop.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Run a study: reproduction, loss, window, kernels, bandwidth, granularity, methods, all, or your own."""
    from segkit.experiments.studies import find_studies

    params = given(data, how, segmentation)
    studies = find_studies(name, params.get("dataset"))
    if source:
        print(*(one.source for one in studies), sep="\n", end="")
        return
    bench = bench_of(where, params)
    runs = bench.study(studies, params, seeds)
    _show_tables(bench, [(f"{one.name}: {one.title}", runs[one.name], one.by) for one in studies], form)


def train_once(params: dict[str, Any], where: BenchOptions, form: Format) -> None:
    bench = bench_of(where, params)
    result = bench.train(params)
    show_result(result, form)


def bench_of(where: BenchOptions, params: dict[str, Any]) -> Bench:
    """The bench that the options describe. A config file may give `jobs` too, which is no parameter of a run."""
    from segkit.bench import Bench
    from segkit.registry.building import coerce

    jobs = coerce("jobs", int, params.pop("jobs")) if "jobs" in params else None
    if where.scheduler and where.jobs:
        raise UsageError("--jobs counts local processes, so it cannot go with --scheduler")
    return Bench(where.db, jobs if where.jobs is None else where.jobs, where.scheduler)


def show_result(result: Result, form: Format) -> None:
    from segkit.reports.runs import grouped_notes, result_grid, result_json

    _tell_some([f"note: {text}" for text in grouped_notes(result.outcomes)], result.run.id)
    show(form, result_json(result), result_grid(result))
    if result.run.status != "complete":
        _tell_failures(result)
        raise typer.Exit(1)


def _tell_failures(result: Result) -> None:
    if result.run.status == "collapsed":
        tell(f"error: the model of run {result.run.id} has collapsed, so `compare` leaves it out. Try other settings")
        return
    _tell_some([f"error: {outcome.name}: {outcome.error}" for outcome in result.failures], result.run.id)
    if trace := next((outcome.traceback for outcome in result.failures if outcome.traceback), None):
        tell(f"The first was raised here; `segkit runs show {result.run.id} --format json` has every traceback:")
        tell(trace[trace.rfind('  File "') :].rstrip())
    tell(
        f"{len(result.failures)} of {result.videos} recordings failed, so run {result.run.id} is "
        f"{result.run.status} and `compare` leaves it out. Fix them, or name them in --exclude"
    )


def _tell_some(lines: Sequence[str], run: int) -> None:
    for line in lines[:_MOST_TOLD]:
        tell(line)
    if len(lines) > _MOST_TOLD:
        tell(f"... and {len(lines) - _MOST_TOLD} more: see `segkit runs show {run}`")


def _show_tables(bench: Bench, tables: list[tuple[str, list[int], list[str]]], form: Format) -> None:
    """A comparison for each title, of its runs by its keys; then whatever failed."""
    from segkit.experiments.comparing import compare
    from segkit.experiments.scoring import result, summaries
    from segkit.reports.comparison import comparison_csv, comparison_grid, comparison_json
    from segkit.reports.runs import run_json, runs_grid
    from segkit.store.store import Store

    records, grids, unfinished = [], [], set()
    with Store(bench.db) as store:
        for title, ids, by in tables:
            runs = store.runs(ids)
            unfinished |= {run.id for run in runs if run.status != "complete"}
            scores = summaries(store, runs, None)
            if scored := [run.id for run in runs if run.status == "complete" and scores[run.id]]:
                comparison = compare(store, [key for key in by if any(key in run.params for run in runs)], runs=scored)
                named = {"study": title.partition(":")[0]} if title else {}
                records += [named | record for record in comparison_json(comparison)]
                grids.append(comparison_csv(comparison) if form == Format.csv else comparison_grid(comparison, title))
            else:
                records += map(run_json, runs)
                grids.append(runs_grid(runs))
        show(form, records, *grids)
        if unfinished:
            _tell_failures(result(store, min(unfinished)))
            tell(f"not complete: runs {', '.join(map(str, sorted(unfinished)))}. The same command retries them")
            raise typer.Exit(1)
