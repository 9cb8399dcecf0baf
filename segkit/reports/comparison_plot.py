"""A score against the parameter that was swept."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from segkit.experiments.comparing import Comparison, Row
from segkit.reports.comparison import panels_of, shown_rows, telling_keys, variant_title
from segkit.reports.scores import metric_title
from segkit.reports.style import COLOURS, canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "osD^vP*X<>"
_INKS = [ink for ink in COLOURS if ink != "#F0E442"]  # yellow is too faint for a line


def comparison_figure(comparison: Comparison) -> Figure:
    """A panel for each dataset, with a line for each clusterer and each value of any other key that differs."""
    panels = {
        title: (rows, _lines(comparison, rows)) for title, rows in panels_of(comparison, shown_rows(comparison)).items()
    }
    looks = {name: i for i, name in enumerate(dict.fromkeys(name for _, lines in panels.values() for name in lines))}
    heights = [max(3.2, 0.175 * len(lines) + 0.9) for _, lines in panels.values()]  # room for the whole legend
    widest = max(len(name) for name in looks)
    with canvas(5.4 + 0.065 * widest, sum(heights)) as figure:
        every_axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
        for axes, (title, (rows, lines)) in zip(every_axes, panels.items(), strict=True):
            _panel(axes, comparison, rows, lines, looks)
            axes.set_title(title, loc="left")
    return figure


def _keys(comparison: Comparison, rows: list[Row]) -> list[str]:
    return telling_keys(comparison, rows)[0] or ["method"]


def _lines(comparison: Comparison, rows: list[Row]) -> dict[str, list[Row]]:
    others, lines = _keys(comparison, rows)[1:], defaultdict(list)
    for row in rows:
        details = [f"{key}={row.params[key]}" for key in others if key in row.params and not row.baseline]
        lines[" ".join([variant_title(row), *details])].append(row)
    return lines


def _panel(
    axes: Any, comparison: Comparison, rows: list[Row], lines: dict[str, list[Row]], looks: dict[str, int]
) -> None:
    """Values are spaced evenly, in order. Numbers are joined by a line."""
    key, metric = _keys(comparison, rows)[0], comparison.ranked_by(rows[0])
    values = list(dict.fromkeys(row.params.get(key) for row in rows if not row.baseline))
    handles = []
    for place, (name, line) in enumerate(lines.items()):
        means = [row.mean.get(metric, float("nan")) for row in line]
        if line[0].baseline:
            style = ":" if line[0].variant == "raw" else "--"
            handles.append(axes.hlines(means, -0.4, len(values) - 0.6, "black", style, linewidth=1))
            continue
        shift = 0.05 * (place % 8 - (min(len(lines), 8) - 2) / 2)
        places, ink = [values.index(row.params.get(key)) + shift for row in line], _INKS[looks[name] % len(_INKS)]
        look = {"color": ink, "marker": _MARKERS[looks[name] % len(_MARKERS)], "markersize": 4, "linestyle": ""}
        handles.append(axes.errorbar(places, means, [row.spread.get(metric, 0) for row in line], **look))
        numeric = [i for i, row in enumerate(line) if isinstance(row.params.get(key), int | float)]
        axes.plot([places[i] for i in numeric], [means[i] for i in numeric], color=ink, linewidth=1)
    axes.set_xticks(range(len(values)), map(str, values), rotation=0 if len(values) < 10 else 90)
    axes.set(xlabel=key, ylabel=f"{metric_title(metric)}, mean ± s.d. over seeds")
    axes.grid(axis="y", linewidth=0.3)
    axes.legend(handles, [f" {name}" for name in lines], loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.3)
