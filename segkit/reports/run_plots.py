"""A run in pictures: timelines, similarity before and after the method, and loss curves."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.patches import Patch

from segkit.core.recording import Series
from segkit.core.segmentation import MISSING, Segmentation
from segkit.experiments.per_recording import NOT_SCORED
from segkit.reports.style import canvas, colour, fill, look_order
from segkit.store.records import Outcome, Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIMILARITY_FRAMES = 300
_UNMATCHED = "unmatched cluster"


def run_figure(
    run: Run,
    outcomes: Sequence[Outcome],
    bands: Mapping[str, Mapping[str, Segmentation]],
    series: Mapping[str, tuple[Series, Series]],
) -> Figure:
    """A row for each outcome, with its timelines from `bands`, and perhaps its features and embedding from `series`."""
    looks = {name: i for i, name in enumerate(look_order(_labels(bands.values())))}
    shown = look_order(_labels(bands.get(outcome.name, {}) for outcome in outcomes))
    panels = {"timelines": 4.2 * bool(outcomes[0].segmentations), "before": 1.2 * bool(series)}
    panels |= {
        "after": panels["before"] * (run.params["method"] != "raw"),
        "loss": 1.4 * any(outcome.losses for outcome in outcomes),
    }
    widths = {name: width for name, width in panels.items() if width} or {"loss": 1.4}
    inches = 1.4 * sum(widths.values()) + 0.8
    columns = max(1, int(inches / (0.6 + 0.06 * max(map(len, shown), default=0))))
    with canvas(inches, 1.9 * len(outcomes) + 0.17 * math.ceil(len(shown) / columns)) as figure:
        rows = figure.subplots(len(outcomes), len(widths), squeeze=False, width_ratios=list(widths.values()))
        for outcome, row in zip(outcomes, rows, strict=True):
            axes = dict(zip(widths, row, strict=True))
            if "timelines" in axes:
                _timelines(axes["timelines"], bands[outcome.name], looks)
            if series:
                _similarity(axes["before"], series[outcome.name][0], "features")
            if "after" in axes:
                _similarity(axes["after"], series[outcome.name][1], f"after {run.params['method']}")
            if "loss" in axes:
                _losses(axes["loss"], outcome.losses)
            row[0].set_title(outcome.name, loc="left", fontweight="bold", pad=6 if "timelines" in axes else 18)
        if shown:
            texts = [f" {name}" for name in shown]  # matplotlib hides a name that starts with _
            handles = [Patch(**_look(name, looks)) for name in shown]
            figure.legend(handles, texts, loc="outside lower left", ncols=columns, fontsize=7, handletextpad=0.1)
    return figure


def _labels(recordings: Iterable[Mapping[str, Segmentation]]) -> set[str]:
    names = {name for bands in recordings for band in bands.values() for name in band.names or ()}
    return {_UNMATCHED if name.startswith("unmatched ") else name for name in names}


def _look(name: str, looks: Mapping[str, int]) -> dict[str, Any]:
    if name.startswith("unmatched "):
        return {"facecolor": "#bbbbbb", "hatch": "xxxx", "edgecolor": "white", "linewidth": 0}
    return {"facecolor": "#eeeeee"} if name in (NOT_SCORED, MISSING) else fill(looks[name])


def _timelines(axes: Any, bands: Mapping[str, Segmentation], looks: Mapping[str, int]) -> None:
    """The truth above each prediction."""
    for row, band in enumerate(bands.values()):
        spans = np.column_stack([band.bounds[:-1], np.diff(band.bounds)])
        for label in set(band.ids.tolist()):
            axes.broken_barh(spans[band.ids == label], (row - 0.4, 0.8), **_look(str(band.name(label)), looks))
        if len(band.ids) < 150:  # so that boundaries show in grey print too
            axes.vlines(band.bounds[1:-1], row - 0.4, row + 0.4, "white", linewidth=0.7)
    axes.set(xlim=(0, band.frames), ylim=(len(bands) - 0.5, -0.5), yticks=range(len(bands)), yticklabels=list(bands))
    axes.set_title("frames", loc="right", fontsize=7)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)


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
