"""One page about some runs, which leads from their comparison down to each run and its recordings."""

import base64
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.arrays import Floats
from segkit.experiments.comparing import compare
from segkit.experiments.describing import data_in_words
from segkit.experiments.per_recording import recording_scores, timelines
from segkit.experiments.scoring import Result, summaries
from segkit.experiments.tasks import TASKS
from segkit.formats.files import natural
from segkit.metrics.protocols import protocol
from segkit.reports.comparison import comparison_grid, panels_of, shown_rows
from segkit.reports.comparison_plot import comparison_figure
from segkit.reports.pages import render_page, write_text
from segkit.reports.runs import grouped_notes, parameter_grid, result_grid, runs_grid
from segkit.reports.scores import digits, metric_title
from segkit.reports.style import data_uri, look_order
from segkit.store.records import Outcome, Run, Summary
from segkit.store.store import Store

MOST_TIMELINES = 4000
"""Recordings, over all runs, whose segments the page holds. Every recording's scores are there in any case."""

_CURVE_POINTS = 300


def write_report(store: Store, ids: Sequence[int], by: Sequence[str], path: Path) -> None:
    """Report on the runs with those ids, or all."""
    runs = store.runs(ids or None)
    if not runs:
        raise store.empty()
    scored, words = summaries(store, runs, None), data_in_words(store, runs)
    remarks = {run.id: store.remarks(run) for run in runs}
    total = sum(len(store.activities(run.fingerprint)) for run in runs)
    most = total if total <= MOST_TIMELINES or len(runs) == 1 else max(10, MOST_TIMELINES // len(runs))
    classes: dict[str, set[str]] = {}
    sections = [_section(store, run, scored.get(run.id, {}), remarks[run.id], most, classes) for run in runs]
    page = render_page(
        "report.html",
        alerts=_alerts(runs, remarks),
        comparisons=_comparisons(store, runs, scored, by),
        listing=runs_grid(runs, words),
        sections=sections,
        words=words,
        classes={dataset: look_order(names) for dataset, names in classes.items()},
    )
    write_text(path, page)


def _alerts(runs: Sequence[Run], remarks: dict[int, list[Outcome]]) -> list[tuple[bool, str, list[int]]]:
    """Each failure and then each warning: whether it is a failure, its text, and the runs that have it."""
    found: dict[tuple[bool, str], list[int]] = {}
    for run in runs:
        failures = [one for one in remarks[run.id] if one.error]
        texts = [(False, text) for text in grouped_notes(remarks[run.id])]
        if run.status != "complete":
            cause = f" {len(failures)} failed, such as {failures[0].name}: {failures[0].error}" if failures else ""
            texts.append((True, f"{run.status.capitalize()}, and left out of the comparison.{cause}"))
        for text in texts:
            found.setdefault(text, []).append(run.id)
    ordered = sorted(found, key=lambda one: (not one[0], "collapsed" not in one[1]))
    return [(is_failure, text, found[is_failure, text]) for is_failure, text in ordered]


def _comparisons(store: Store, runs: Sequence[Run], scored: dict[int, Summary], by: Sequence[str]) -> list[Any]:
    """For each task and panel: its table, the runs behind each row, and its chart."""
    found, known = [], {key for run in runs for key in run.params}
    for task in dict.fromkeys(run.task for run in runs):
        own = {key for run in runs if run.task == task for key in run.params}
        if comparable := [run.id for run in runs if run.task == task and run.status == "complete" and scored[run.id]]:
            whole = compare(store, [key for key in by if key in own or key not in known], runs=comparable)
            for title, rows in panels_of(whole, whole.rows).items():
                panel = replace(whole, rows=rows)
                links = [sorted(row.runs.values()) for row in shown_rows(panel)]
                found.append((comparison_grid(panel, title), links, data_uri(comparison_figure(panel))))
    return found


def _section(
    store: Store, run: Run, summary: Summary, remarks: list[Outcome], most: int, classes: dict[str, set[str]]
) -> dict[str, Any]:
    """What the page shows of one run. The classes in its timelines are added to `classes`."""
    task, activities = TASKS[run.task], store.activities(run.fingerprint)
    names, scores = recording_scores(store, run, run.params["protocol"], task.headlines)
    names = names if run.status != "incomplete" else [name for name in names if name in store.done(run.id)]
    held: dict[str, Any] = {
        "names": names,
        "columns": [
            {"title": f"{variant} {metric_title(m)}", "digits": digits(m), "values": _rounded(values, digits(m))}
            for variant, own in scores.items()
            for m, values in own.items()
            if task.gives_segments or variant == "model"
        ],
        "remarks": {one.name: one.error or "; ".join(one.notes) for one in remarks},
    }
    if task.gives_segments:
        outcomes = store.outcomes(run, _worst(run, names, scores, activities, most))
        bands = timelines(run, outcomes, activities)
        labels = sorted({name for own in bands.values() for band in own.values() for name in band.names or ()})
        classes.setdefault(run.params["dataset"], set()).update(labels)
        held["timelines"] = {
            name: [[title, band.names, band.ids.tolist(), np.diff(band.bounds).tolist()] for title, band in own.items()]
            for name, own in bands.items()
        }
    else:
        outcomes = store.outcomes(run)
        held["activities"] = _alignments(outcomes, activities)
    held["losses"] = {one.name: _curve(one.losses) for one in outcomes if one.losses}
    result = Result(run, len(activities), remarks, run.params["protocol"], summary, len(names))
    return {
        "run": run,
        "scores": result_grid(result, every_metric=True),
        "explanation": task.explanation,
        "parameters": parameter_grid(run),
        "data": base64.b64encode(zlib.compress(json.dumps(held, separators=(",", ":")).encode(), 3)).decode(),
    }


def _worst(
    run: Run, names: list[str], scores: dict[str, dict[str, Floats]], activities: dict[str, str], most: int
) -> list[str]:
    """At least `most` recordings, worst first by the first score: whole activities, if they are matched together."""
    first = next((values for own in scores.values() for values in own.values()), np.zeros(len(names)))
    chosen = [names[i] for i in np.argsort(first, kind="stable")[:most]]
    if protocol(run.params["protocol"]).scope != "activity":
        return chosen
    whole: list[str] = []
    for activity in dict.fromkeys(activities[name] for name in chosen):
        whole += [name for name in names if activities[name] == activity] if len(whole) < most else []
    return whole


def _alignments(outcomes: Sequence[Outcome], activities: dict[str, str]) -> list[dict[str, Any]]:
    """For each activity: how its recordings were split, where its loss curve is, and an example path."""
    found = []
    for activity in sorted(set(activities.values()), key=natural):
        own = [one for one in outcomes if activities[one.name] == activity and not one.error]
        found.append({
            "name": activity,
            "splits": {one.name: one.details.get("split", "scored" if one.shares else "not scored") for one in own},
            "curve": next((one.name for one in own if one.losses), None),
            "path": next(({"of": one.name, **one.details["path"]} for one in own if "path" in one.details), None),
        })  # fmt: skip
    return found


def _rounded(values: Floats, places: int) -> list[float | None]:
    return [None if value != value else value for value in values.astype(float).round(places).tolist()]


def _curve(losses: Sequence[float]) -> list[list[float]]:
    step = len(losses) // _CURVE_POINTS + 1
    return [[i + 1, float(f"{loss:.4g}")] for i, loss in enumerate(losses) if i % step == 0 and np.isfinite(loss)]
