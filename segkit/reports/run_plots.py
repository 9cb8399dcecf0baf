"""A run in pictures: timelines, similarity before and after the method, and loss curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.core.recording import Series
from segkit.core.segmentation import NO_LABEL, Segmentation
from segkit.metrics.matching import Case, match
from segkit.reports.style import canvas, colour, fill
from segkit.store.records import Outcome, Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIMILARITY_FRAMES = 300


def run_figure(run: Run, outcomes: Sequence[Outcome], series: Mapping[str, tuple[Series, Series]]) -> "Figure":
    """A row for each outcome. `series` may hold each recording's features and embedding."""
    panels = {"timelines": 4.2 * bool(outcomes[0].segmentations), "before": 1.2 * bool(series)}
    panels |= {
        "after": panels["before"] * (run.params["method"] != "raw"),
        "loss": 1.4 * any(outcome.losses for outcome in outcomes),
    }
    widths = {name: width for name, width in panels.items() if width} or {"loss": 1.4}
    with canvas(1.4 * sum(widths.values()) + 0.8, 2.3 * len(outcomes)) as figure:
        rows = figure.subplots(len(outcomes), len(widths), squeeze=False, width_ratios=list(widths.values()))
        for outcome, row in zip(outcomes, rows, strict=True):
            axes = dict(zip(widths, row, strict=True))
            if "timelines" in axes:
                _timelines(axes["timelines"], outcome, run.variants)
            if series:
                _similarity(axes["before"], series[outcome.name][0], "features")
            if "after" in axes:
                _similarity(axes["after"], series[outcome.name][1], f"after {run.params['method']}")
            if "loss" in axes:
                _losses(axes["loss"], outcome.losses)
            row[0].set_title(outcome.name, loc="left", fontweight="bold", pad=6 if "timelines" in axes else 18)
    return figure


def _timelines(axes: Any, outcome: Outcome, variants: Sequence[str]) -> None:
    """The truth above each prediction. A cluster takes the look of the class that it matches."""
    from matplotlib.patches import Patch

    bands = {name: outcome.segmentations[name] for name in variants}
    truth, classes = outcome.truth, []
    if truth is not None and truth.k:
        is_learned = all(found.names for found in bands.values())  # those labels are scored by name
        whole = replace(truth, ids=np.where(truth.ids == NO_LABEL, np.roll(truth.ids, 1), truth.ids))
        if is_learned:
            whole = replace(
                truth, ids=truth.ids % (len(truth.names or ()) + 1), names=(*(truth.names or ()), "not scored")
            )
        matched = {name: match([Case(found, whole)], "class", is_learned)[0] for name, found in bands.items()}
        first = matched[variants[0]]
        spelled = {name.casefold(): name for name in whole.classes}
        classes = [spelled.get(name, name) for name in first.classes]
        bands = {"truth": first.runs[0]} | {name: _compact(one.runs[1], len(classes)) for name, one in matched.items()}
    for row, band in enumerate(bands.values()):
        spans = np.column_stack([band.bounds[:-1], np.diff(band.bounds)])
        for label in set(band.ids.tolist()) - {NO_LABEL}:
            axes.broken_barh(spans[band.ids == label], (row - 0.4, 0.8), **fill(label))
        if len(band.ids) < 150:  # so that boundaries show in grey print too
            axes.vlines(band.bounds[1:-1], row - 0.4, row + 0.4, "white", linewidth=0.7)
    axes.set(xlim=(0, band.frames), ylim=(len(bands) - 0.5, -0.5), yticks=range(len(bands)), yticklabels=list(bands))
    axes.set_title("frames", loc="right", fontsize=7)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    if 0 < len(classes) <= 24:
        handles = [Patch(**fill(i)) for i, name in enumerate(classes) if name]
        texts = [f" {name[:24]}" for name in classes if name]  # matplotlib hides a name that starts with _
        place = {"loc": "upper left", "bbox_to_anchor": (0, -0.16), "columnspacing": 0.8, "handletextpad": 0.1}
        axes.legend(handles, texts, ncols=5 if len(classes) < 11 else 4, fontsize=6.5, **place)


def _compact(runs: Segmentation, classes: int) -> Segmentation:
    """Unmatched clusters numbered straight after the classes."""
    spare = np.unique(runs.ids[runs.ids >= classes])
    return replace(runs, ids=np.where(runs.ids < classes, runs.ids, classes + np.searchsorted(spare, runs.ids)))


def _similarity(axes: Any, series: Series, title: str) -> None:
    rows = series.directions[:: -(-len(series) // _SIMILARITY_FRAMES)]
    cosines = rows @ rows.T
    low, high = np.percentile(cosines, [1, 99])
    axes.imshow(cosines, cmap="cividis", vmin=low, vmax=high, interpolation="nearest")
    axes.set(title=title, xticks=[], yticks=[], xlabel=f"cosine, {low:.2f} to {high:.2f}")


def _losses(axes: Any, losses: Sequence[float]) -> None:
    axes.plot(range(1, len(losses) + 1), losses, color=colour(0), marker="." if len(losses) < 50 else "")
    axes.set(title="loss", xlabel="epoch")
    axes.set_box_aspect(0.9)
    axes.xaxis.get_major_locator().set_params(integer=True)
