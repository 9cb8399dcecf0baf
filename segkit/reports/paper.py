"""The table that papers print: methods as rows, and datasets and metrics as columns."""

from collections.abc import Sequence
from typing import Any

from segkit.core.errors import unknown
from segkit.experiments.comparing import Comparison, Row
from segkit.experiments.tasks import TASKS
from segkit.reports.comparison import panels_of, shown_rows, telling_keys, variant_title
from segkit.reports.grid import Grid
from segkit.reports.scores import digits, figure, metric_title
from segkit.store.records import RECORDED


def paper_records(comparison: Comparison, metrics: Sequence[str] = ()) -> list[dict[str, Any]]:
    """A record for each method, dataset and metric. `best` is among all rows of its column, baselines too."""
    panels = panels_of(comparison, shown_rows(comparison))
    keys = dict.fromkeys(key for rows in panels.values() for key in telling_keys(comparison, rows)[0])
    own = {_method(row, list(keys)) for rows in panels.values() for row in rows if not _is_recorded(row)}

    def name_of(row: Row) -> str:
        name = _method(row, list(keys))
        return f"{name} (recorded)" if _is_recorded(row) and name in own else name

    records = []
    for dataset, rows in panels.items():
        for metric in metrics or TASKS[rows[0].params["task"]].headlines:
            if not any(metric in row.mean for row in rows):
                raise unknown("metric", metric, rows[0].mean)
            shown = [round(row.mean[metric], digits(metric)) if metric in row.mean else None for row in rows]
            highest = max(value for value in shown if value is not None)
            records += [
                {"method": name_of(row), "dataset": dataset, "metric": metric, "mean": row.mean.get(metric)}
                | {"std": row.spread.get(metric), "best": value == highest, "baseline": row.baseline}
                | {"seeds": len(row.runs), "recordings": row.recordings, "protocol": row.params["protocol"]}
                for row, value in zip(rows, shown, strict=True)
            ]
    return records


def paper_grid(records: Sequence[dict[str, Any]]) -> Grid:
    cells = {(one["method"], one["dataset"], one["metric"]): one for one in records}
    columns = list(dict.fromkeys((one["dataset"], one["metric"]) for one in records))
    methods = dict.fromkeys(one["method"] for one in sorted(records, key=lambda one: not one["baseline"]))
    rows = [
        [method, *(one and figure(one["metric"], one["mean"], one["std"], one["best"]) for one in own)]
        for method in methods
        for own in [[cells.get((method, *column)) for column in columns]]
    ]
    about = {one["dataset"]: f"{one['recordings']} recordings, protocol {one['protocol']}" for one in records}
    seeds = sorted({one["seeds"] for one in records})
    counted = f"{' or '.join(map(str, seeds))} seed{'s' * (seeds != [1])}"
    footnotes = [
        f"Mean ± standard deviation over {counted}; the best of each column stands out.",
        *(f"{dataset}: {text}." for dataset, text in about.items()),
    ]
    titles, groups = [metric_title(metric) for _, metric in columns], [dataset for dataset, _ in columns]
    return Grid(["method", *titles], rows, footnotes=footnotes, groups=["", *groups])


def _is_recorded(row: Row) -> bool:
    return not row.baseline and row.params.get("method") == RECORDED


def _method(row: Row, keys: Sequence[str]) -> str:
    """The method and its clusterer, with the parameters that tell it from others on one dataset."""
    if row.baseline:
        return variant_title(row) + f" (k {row.params.get('k')})" * ("k" in keys and "k" in row.params)
    method = row.params.get("method", RECORDED)
    name = (
        row.variant
        if method in ("raw", RECORDED)
        else method
        if row.variant == "model"
        else f"{method} + {row.variant}"
    )
    details = [f"{key} {row.params[key]}" for key in keys if key != "method" and row.params.get(key) not in (None, "")]
    return name + f" ({', '.join(details)})" * bool(details)
