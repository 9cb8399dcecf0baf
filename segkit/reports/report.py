"""One page about some runs: how they compare, and what the latest of them did."""

from collections.abc import Sequence
from pathlib import Path

from segkit.experiments.comparing import compare
from segkit.experiments.scoring import result, summaries
from segkit.reports.comparison import comparison_grid
from segkit.reports.comparison_plot import comparison_figure
from segkit.reports.pages import render_page, write_text
from segkit.reports.run_plots import run_figure
from segkit.reports.runs import detail_grids, runs_grid
from segkit.reports.style import data_uri
from segkit.store.store import Store

MOST_DETAILED = 8


def write_report(store: Store, ids: Sequence[int], by: Sequence[str], path: Path) -> None:
    """Report on the runs with those ids, or all. Each one named gets a section; otherwise the latest few do."""
    runs = store.runs(ids or None)
    if not runs:
        raise store.empty()
    scored = summaries(store, [run for run in runs if run.status == "complete"], None)
    comparisons = []
    known = {key for run in runs for key in run.params}
    for task in dict.fromkeys(run.task for run in runs):
        own = {key for run in runs if run.task == task for key in run.params}
        if comparable := [run.id for run in runs if run.task == task and scored.get(run.id)]:
            comparison = compare(store, [key for key in by if key in own or key not in known], runs=comparable)
            comparisons.append((comparison_grid(comparison), data_uri(comparison_figure(comparison))))
    sections = []
    for run in runs if ids else runs[-MOST_DETAILED:]:
        found = result(store, run.id)
        segmented = [outcome for outcome in found.outcomes if outcome.segmentations][:3]
        picture = data_uri(run_figure(run, segmented, {})) if segmented else None
        sections.append((run, detail_grids(found), picture))
    values = {"comparisons": comparisons, "listing": runs_grid(runs), "sections": sections, "total": len(runs)}
    write_text(path, render_page("report.html", **values))
