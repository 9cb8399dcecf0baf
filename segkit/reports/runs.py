"""Stored runs as tables and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from segkit.experiments.scoring import Result
from segkit.experiments.tasks import TASKS
from segkit.formats.labels.segment_files import segment_records
from segkit.reports.grid import Figure, Grid
from segkit.reports.scores import EQUAL_SPLIT, figure, metric_title, score_grid
from segkit.store.records import Outcome, Run

_ALWAYS_LISTED = ("task", "dataset", "method")


def run_json(run: Run) -> dict[str, Any]:
    held = asdict(run)
    return {"run": held.pop("id"), **held}


def result_json(result: Result, recordings: bool = False) -> dict[str, Any]:
    found = {
        **run_json(result.run),
        "protocol": result.protocol,
        "videos": result.videos,
        "finished": result.finished,
        "failed": [{"name": outcome.name, "error": outcome.error} for outcome in result.failures],
        "scores": result.scores,
        "baseline": result.baseline,
    }
    return {**found, "recordings": list(map(_outcome_json, result.outcomes))} if recordings else found


def result_grid(result: Result, every_metric: bool = False) -> Grid:
    run, finished = result.run, result.finished
    covered = f"{finished} of {result.videos}" if finished < result.videos else str(finished)
    title = f"Run {run.id}, {run.status}: {run.params['method']} on {covered} {run.params['dataset']} recordings"
    if not result.scores:
        reason = "it has not finished" if run.status == "incomplete" else "no labelled recording was finished"
        hint = f"No scores: {reason}." + f" `segkit runs export {run.id} -o DIR` writes its segments." * (
            TASKS[run.task].gives_segments and finished > 0
        )
        return Grid([], [], title, [hint])
    scores = {**result.scores, **({EQUAL_SPLIT: result.baseline} if result.baseline else {})}
    if "equal" in scores:
        del scores[EQUAL_SPLIT]
    metrics = list(next(iter(scores.values()))) if every_metric else TASKS[run.task].headlines
    return score_grid(TASKS[run.task].variant, scores, metrics, f"{title}, protocol {result.protocol}")


def detail_grids(result: Result) -> list[Grid]:
    run = result.run
    rows = [
        [o.name, _counts(o, run), Figure(f"{o.seconds:.2f}"), len(o.losses) or None, o.error or "; ".join(o.notes)]
        for o in result.outcomes
    ]
    return [
        result_grid(result, every_metric=True),
        parameter_grid(run),
        Grid(["recording", "K found / asked", "seconds", "epochs", "remarks"], rows),
    ]


def parameter_grid(run: Run) -> Grid:
    about = {**run.params, "data": run.fingerprint, "root": run.root, "started": run.started, **run.versions}
    return Grid(["parameter", "value"], [[key, str(value)] for key, value in about.items() if value is not None])


def recording_grid(records: Sequence[dict[str, Any]], exact: bool) -> Grid:
    """Scores recording by recording. Unless they are `exact`, they are rounded, and the worst come first."""
    columns, metrics = list(records[0])[:3], list(records[0])[3:]
    if exact:
        return Grid([*columns, *metrics], [[record.get(key) for key in columns + metrics] for record in records])
    ordered = sorted(records, key=lambda record: record[metrics[0]] or 0)
    rows = [[*(one[key] for key in columns), *(figure(m, one.get(m)) for m in metrics)] for one in ordered]
    return Grid([*columns, *map(metric_title, metrics)], rows)


def grouped_notes(outcomes: Sequence[Outcome]) -> list[str]:
    """Each note once, after the recording that has it, or their number."""
    owners: dict[str, list[str]] = {}
    for outcome in outcomes:
        for note in outcome.notes:
            owners.setdefault(note, []).append(outcome.name)
    return [f"{f'{len(names)} recordings' if names[1:] else names[0]}: {note}" for note, names in owners.items()]


def runs_grid(runs: Sequence[Run], data: Mapping[str, str] | None = None) -> Grid:
    """A row a run, with the parameters that tell them apart and, if it differs, its `data` in words."""
    keys = dict.fromkeys(key for run in runs for key in run.params if key not in _ALWAYS_LISTED)
    varied = [key for key in keys if len({str(run.params[key]) for run in runs if key in run.params}) > 1]
    told = [data] if data and len(data) > 1 else []
    rows = [
        [run.id, run.status, run.started[:16].replace("T", " "), *(run.params[key] for key in _ALWAYS_LISTED)]
        + [" ".join(f"{key}={run.params[key]}" for key in varied if key in run.params)] * bool(varied)
        + [words[run.fingerprint] for words in told]
        for run in runs
    ]
    more = ["differences"] * bool(varied) + ["data"] * len(told)
    return Grid(["run", "status", "started (UTC)", *_ALWAYS_LISTED, *more], rows)


def differences(first: Result, second: Result, data: Mapping[str, str]) -> dict[str, dict[str, list[Any]]]:
    """The parameters that differ between two runs, and the headline scores of both, each as a pair."""
    a, b = (
        {**r.run.params, "data": data[r.run.fingerprint], "status": r.run.status, **r.run.versions}
        for r in (first, second)
    )
    scores = [
        {f"{variant} {m}": found.get(m) for variant, found in r.scores.items() for m in TASKS[r.run.task].headlines}
        for r in (first, second)
    ]
    return {
        "params": {key: [a.get(key), b.get(key)] for key in a | b if a.get(key) != b.get(key)},
        "scores": {key: [found.get(key) for found in scores] for key in scores[0] | scores[1]},
    }


def _counts(outcome: Outcome, run: Run) -> str:
    shown = {name: found.k for name, found in outcome.segmentations.items() if name in run.variants}
    asked = dict.fromkeys(str(outcome.k_asked[name] or "auto") for name in shown)
    return f"{','.join(map(str, shown.values()))} / {','.join(asked)}" if shown else ""


def _outcome_json(outcome: Outcome) -> dict[str, Any]:
    clusterers = {
        name: {"k_asked": outcome.k_asked[name], "k_found": found.k, "segments": segment_records(found)}
        for name, found in outcome.segmentations.items()
    }
    kept = {name: getattr(outcome, name) for name in ("name", "error", "traceback", "notes", "seconds")}
    return {**kept, "losses": [x if abs(x) < float("inf") else None for x in outcome.losses], "clusterers": clusterers}
