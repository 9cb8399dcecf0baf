"""Many recordings' labels in one picture: timelines, time budgets and transitions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.core.segmentation import Segmentation
from segkit.formats.labels.segment_files import Annotation
from segkit.reports.style import canvas, fill, palette, save
from segkit.summaries import summary, transitions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 60
_MOST_COUNTED = 15


def write_timelines(path: Path, annotations: Sequence[Annotation]) -> None:
    """Draw the recordings' timelines into a .png, .pdf or .svg file."""
    save(overview_figure({one.name: one.segmentation for one in annotations}, timelines_only=True), path)


def overview_figure(results: Mapping[str, Segmentation], timelines_only: bool = False) -> Figure:
    """A timeline for each recording and, beside it, its time budget; below them, the transitions of all."""
    from matplotlib.patches import Patch

    looks = palette(results.values())
    bars, matrix = 0.7 + 0.28 * min(len(results), _MOST_NAMED), 1.6 + 0.22 * min(len(looks), 25)
    legend = 0.2 * -(-min(len(looks), _MOST_NAMED) // 6) + 0.1
    with canvas(9, bars + legend + (0 if timelines_only else matrix)) as figure:
        if timelines_only:
            _timelines(figure.subplots(), results, looks)
        else:
            top, bottom = np.ravel(np.array(figure.subfigures(2, height_ratios=[bars, matrix])))
            left, right = top.subplots(1, 2, width_ratios=[3, 1], sharey=True)
            _timelines(left, results, looks)
            _budgets(right, results, looks)
            _transitions(bottom.subplots(), results, list(looks))
        shown = list(looks)[:_MOST_NAMED]
        handles = [Patch(**fill(looks[label])) for label in shown]
        # matplotlib hides a name that starts with _
        figure.legend(handles, [f" {label}" for label in shown], loc="outside upper center", ncols=6)
    return figure


def _timelines(axes: Any, results: Mapping[str, Segmentation], looks: Mapping[str, int]) -> None:
    timed = all(found.clock for found in results.values())
    for row, found in enumerate(results.values()):
        edges = found.clock.seconds(found.bounds) if timed and found.clock else found.bounds
        spans = np.column_stack([edges[:-1], np.diff(edges)])
        for label in set(found.ids.tolist()):
            axes.broken_barh(spans[found.ids == label], (row - 0.4, 0.8), **fill(looks[str(found.name(label))]))
    named = range(0, len(results), -(-len(results) // _MOST_NAMED))
    axes.set(ylim=(len(results) - 0.5, -0.5), yticks=named, yticklabels=[list(results)[row] for row in named])
    axes.set_xlabel("seconds" if timed else "frames")
    axes.margins(x=0)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)


def _budgets(axes: Any, results: Mapping[str, Segmentation], looks: Mapping[str, int]) -> None:
    rows, reached = {name: row for row, name in enumerate(results)}, dict.fromkeys(results, 0.0)
    for one in summary(results):
        width, look = 100 * one["share"], fill(looks[str(one["label"])])
        axes.barh(rows[one["name"]], width, 0.8, reached[one["name"]], **look)
        reached[one["name"]] += width
    axes.set(xlim=(0, 100), xlabel="% of the time")
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)


def _transitions(axes: Any, results: Mapping[str, Segmentation], labels: list[str]) -> None:
    counts = np.zeros((len(labels), len(labels)), int)
    for one in transitions(results):
        counts[labels.index(str(one["from"])), labels.index(str(one["to"]))] += one["count"]
    axes.imshow(counts, cmap="Greys", vmin=0, vmax=max(1, counts.max()))
    named = range(0, len(labels), -(-len(labels) // 25))
    axes.set_xticks(named, [labels[i] for i in named], rotation=45, ha="right")
    axes.set_yticks(named, [labels[i] for i in named])
    axes.set(title="transitions", xlabel="to", ylabel="from")
    for row, column in np.argwhere(counts) if len(labels) <= _MOST_COUNTED else ():
        ink = "white" if counts[row, column] > counts.max() / 2 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=ink)
