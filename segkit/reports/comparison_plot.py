"""A score against the parameter that was swept."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from segkit.experiments.comparing import Comparison, Row
from segkit.reports.comparison import shown_rows, telling_keys, variant_title
from segkit.reports.scores import metric_title
from segkit.reports.style import COLOURS, canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "osD^vP*X<>"
_INKS = [ink for ink in COLOURS if ink != "#F0E442"]  # yellow is too faint for a line


def comparison_figure(comparison: Comparison) -> "Figure":
    """A line for each clusterer and each value of any other key that differs. Values are spaced evenly, in order."""
    keys, _ = telling_keys(comparison)
    key, others = (keys[0], keys[1:]) if keys else ("method", [])
    rows = shown_rows(comparison)
    values = list(dict.fromkeys(row.params.get(key) for row in rows if not row.baseline))
    ordered = sum(isinstance(value, int | float) for value in values) > 1
    lines: dict[tuple[bool, str], list[Row]] = defaultdict(list)
    for row in rows:
        details = [f"{other}={row.params[other]}" for other in others if other in row.params and not row.baseline]
        lines[row.baseline, " ".join([variant_title(row), *details])].append(row)
    metric = comparison.ranked_by(rows[0])

    with canvas(6.4, 3.4) as figure:
        axes: Any = figure.subplots()
        for i, ((baseline, name), line) in enumerate(sorted(lines.items(), key=lambda item: item[0][0])):
            if baseline:
                for n, row in enumerate(line):
                    over = [values.index(r.params.get(key)) for r in rows if r.panel == row.panel and not r.baseline]
                    span = (min(over, default=0) - 0.4, max(over, default=0) + 0.4)
                    style = "--" if row.variant != "raw" else ":"
                    axes.hlines(row.mean.get(metric, 0), *span, "black", style, None if n else name, linewidth=1)
                continue
            places = [values.index(row.params.get(key)) + 0.05 * (i % 8 - min(len(lines), 8) / 2 + 1) for row in line]
            means = [row.mean.get(metric, float("nan")) for row in line]
            look = {"color": _INKS[i % len(_INKS)], "marker": _MARKERS[i % len(_MARKERS)], "markersize": 4}
            axes.errorbar(places, means, [row.spread.get(metric, 0) for row in line], linestyle="", label=name, **look)
            numeric = [n for n, row in enumerate(line) if ordered and isinstance(row.params.get(key), int | float)]
            axes.plot([places[n] for n in numeric], [means[n] for n in numeric], color=look["color"], linewidth=1)
        axes.set_xticks(range(len(values)), map(str, values), rotation=0 if len(values) < 10 else 90)
        axes.set(xlabel=key, ylabel=f"{metric_title(metric)}, mean ± s.d. over seeds")
        axes.grid(axis="y", linewidth=0.3)
        if len(lines) <= 20:
            figure.legend(loc="outside right upper")
    return figure
