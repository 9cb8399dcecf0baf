"""A comparison as a table for reading, and as records for programs."""

from collections.abc import Sequence
from typing import Any

from segkit.experiments.comparing import Comparison, Row
from segkit.experiments.settings import SELECTION
from segkit.experiments.tasks import TASKS
from segkit.reports.grid import Figure, Grid
from segkit.reports.scores import EQUAL_SPLIT, digits, figure, metric_title

_OF_PANEL = ("task", "dataset", "granularity", "protocol", "data")
_DESCRIBES_BASELINE = (*_OF_PANEL, "k", *SELECTION)


def comparison_json(comparison: Comparison) -> list[dict[str, Any]]:
    """A record a row. The baseline is given once for each value of the keys compared by."""
    return [
        {
            **{key: row.params.get(key) for key in comparison.by},
            "clusterer": row.variant,
            "baseline": row.baseline,
            "params": row.params,
            "runs": len(row.runs),
            "run_ids": sorted(row.runs.values()),
            **row.mean,
            **{f"{metric}_std": row.spread.get(metric) for metric in _metrics(comparison, [row])},
            "seeds": len(row.runs),
            "recordings": row.recordings,
            "best": row.best,
            "beaten_by": row.beaten_by,
            **dict(zip(("gap", "gap_low", "gap_high"), row.gap or [None] * 3, strict=True)),
            **({"activities": row.activities} if row.activities else {}),
        }
        for row in _one_baseline(comparison.rows, comparison.by)
    ]


def comparison_csv(comparison: Comparison) -> Grid:
    """Plain numbers, with every parameter that differs in a column of its own."""
    varied = [key for key in differing(comparison.rows) if key not in comparison.by]
    records = [
        {
            **{key: record[key] for key in comparison.by},
            **{key: record["params"].get(key) for key in varied},
            **{key: value for key, value in record.items() if not isinstance(value, dict | list)},
            **{f"activity {name}": value for name, value in record.get("activities", {}).items()},
        }
        for record in comparison_json(comparison)
    ]
    columns = list(dict.fromkeys(key for record in records for key in record))
    return Grid(columns, [[record.get(key) for key in columns] for record in records])


def comparison_grid(comparison: Comparison, title: str = "") -> Grid:
    rows = shown_rows(comparison)
    keys, rest = telling_keys(comparison)
    metrics = _metrics(comparison, rows)
    activities = list(dict.fromkeys(name for row in rows for name in row.activities))
    ranked = " or ".join(dict.fromkeys(metric_title(comparison.ranked_by(row)) for row in rows))
    cells = [
        [
            *(_shown(comparison, row, key) for key in keys),
            variant_title(row),
            len(row.runs),
            *(
                figure(m, row.mean.get(m), row.spread.get(m), row.best and m == comparison.ranked_by(row))
                for m in metrics
            ),
            _gap(row, digits(comparison.ranked_by(row))),
            *(figure(comparison.ranked_by(row), row.activities.get(name)) for name in activities),
        ]
        for row in rows
    ]
    fixed = [f"{key} {rows[0].params[key]}" for key in ("dataset", "protocol") if key not in keys + rest]
    seeds = [len(row.runs) for row in rows if not row.baseline]
    footnotes = [
        f"Mean ± standard deviation over seeds{''.join(', ' + text for text in fixed)}.",
        f"Gap: {ranked} minus the best on the same data and protocol, with a 95 % interval from resampling "
        f"{_counted([row.recordings for row in rows], 'recording')} and {_counted(seeds, 'seed')}"
        + ("; with one seed, it leaves out the chance in seeds." if 1 in seeds else "."),
        *dict.fromkeys(_beaten(row, is_alone=len({one.panel for one in rows}) == 1) for row in rows if row.beaten_by),
        *([f"These differ between rows too: {', '.join(rest)}."] if rest else []),
    ]
    variant = " or ".join(dict.fromkeys(TASKS[row.params["task"]].variant for row in rows))
    return Grid([*keys, variant, "runs", *map(metric_title, metrics), "gap", *activities], cells, title, footnotes)


def shown_rows(comparison: Comparison) -> list[Row]:
    """The rows with each panel's baselines once, at its end."""
    places = {panel: i for i, panel in enumerate(dict.fromkeys(row.panel for row in comparison.rows))}
    return sorted(_one_baseline(comparison.rows, []), key=lambda row: (places[row.panel], row.baseline))


def panels_of(comparison: Comparison, rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The rows that can be ranked against each other, under titles that tell them from the other panels."""
    panels: dict[object, list[Row]] = {}
    for row in rows:
        panels.setdefault(row.panel, []).append(row)
    titled = {}
    for own in panels.values():
        first = own[0]
        alike = [other[0] for other in panels.values() if other[0].params["dataset"] == first.params["dataset"]]
        keys = [key for key in differing(alike) if key in _OF_PANEL or key.startswith(f"{first.params['dataset']}.")]
        told_apart = {str([one.params.get(key) for key in keys if key != "data"]) for one in alike}
        of_data = [key for key in keys if key != "data" or len(told_apart) < len(alike)]
        details = [
            comparison.data[first.params[key]] if key == "data" else f"{key} {first.params.get(key)}" for key in of_data
        ]
        titled[first.params["dataset"] + f" ({', '.join(details)})" * bool(details)] = own
    return titled


def telling_keys(comparison: Comparison, among: Sequence[Row] | None = None) -> tuple[list[str], list[str]]:
    """The keys compared by and enough others to tell all rows apart; and the rest of those that differ."""
    rows = [row for row in among or comparison.rows if not row.baseline]
    keys, rest = list(comparison.by), []
    labels: list[Any] = [(row.variant, *(str(row.params.get(key)) for key in keys)) for row in rows]
    for key in differing(rows):
        finer = [(label, str(row.params.get(key))) for label, row in zip(labels, rows, strict=True)]
        if len(set(finer)) > len(set(labels)) or (key in ("dataset", "protocol") and key not in keys):
            keys, labels = [*keys, key], finer
        elif key not in keys:
            rest.append(key)
    return keys, rest


def differing(rows: Sequence[Row]) -> list[str]:
    """The keys that have more than one value. An option that only some rows have follows from their components."""
    values: dict[str, set[str]] = {}
    for row in rows:
        for key, value in (row.params | {key: row.params.get(key) for key in SELECTION}).items():
            values.setdefault(key, set()).add(str(value))
    return sorted((key for key, found in values.items() if len(found) > 1), key=lambda key: key in ("data", "code"))


def variant_title(row: Row) -> str:
    return EQUAL_SPLIT if row.baseline and row.variant == "equal" else row.variant


def _one_baseline(rows: Sequence[Row], by: Sequence[str]) -> list[Row]:
    kept: dict[object, Row] = {}
    for i, row in enumerate(rows):
        same = (row.panel, row.variant, str([row.params.get(key) for key in ("k", *by)]))
        kept.setdefault(same if row.baseline else i, row)
    return list(kept.values())


def _metrics(comparison: Comparison, rows: Sequence[Row]) -> list[str]:
    headlines = [metric for row in rows for metric in (*TASKS[row.params["task"]].headlines, comparison.ranked_by(row))]
    return list(dict.fromkeys(headlines))


def _shown(comparison: Comparison, row: Row, key: str) -> str | None:
    value = row.params.get(key)
    if value is None or (row.baseline and key not in _DESCRIBES_BASELINE):
        return None
    return comparison.data[value] if key == "data" else str(value)


def _gap(row: Row, places: int) -> Figure | None:
    if row.gap is None:
        return Figure("best" + f", but below {_beater(row)}" * bool(row.beaten_by)) if row.best else None
    gap, low, high = (f"{value:+.{places}f}" for value in row.gap)
    return Figure(f"{gap} ({low}, {high})")


def _beaten(row: Row, is_alone: bool) -> str:
    where = "" if is_alone else f" on {row.params['dataset']} under {row.params['protocol']}"
    return f"No method beats the baseline {_beater(row)}{where}."


def _beater(row: Row) -> str | None:
    return EQUAL_SPLIT if row.beaten_by == "equal" else row.beaten_by


def _counted(counts: Sequence[int], unit: str) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,}{f' to {high:,}' * (high > low)} {unit}{'s' * (high > 1)}"
