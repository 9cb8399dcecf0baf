"""Tables from recorded runs. Only runs that differ in nothing but their seed are ever averaged."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np

from segkit.core.errors import SegkitError, UsageError, unknown
from segkit.core.notes import note
from segkit.experiments.describing import data_in_words
from segkit.experiments.intervals import middle_95, resampled_scores
from segkit.experiments.scoring import stored_as, summaries
from segkit.experiments.tasks import TASKS
from segkit.formats.files import natural
from segkit.metrics.protocols import BY_NAME
from segkit.store.records import RECORDED, Run, Summary
from segkit.store.store import Store

_VARIANTS = ("clusterers", "learners")


@dataclass
class Row:
    """One variant of one setting, over its seeds."""

    variant: str
    params: dict[str, Any]
    """Without the seed, but with `data` and `code`, which stand for the recordings' contents and the versions."""
    baseline: bool
    runs: dict[int, int] = field(default_factory=dict)
    """By seed."""
    mean: dict[str, float] = field(default_factory=dict)
    spread: dict[str, float] = field(default_factory=dict)
    best: bool = False
    beaten_by: str | None = None
    """The baseline that scores higher than this best row, if one does."""
    recordings: int = 0
    """How many were scored."""
    gap: tuple[float, float, float] | None = None
    """The ranking metric minus the best row's, and the 95 % interval of that over resampled recordings and seeds."""
    activities: dict[str, float] = field(default_factory=dict)

    @property
    def panel(self) -> tuple[Any, ...]:
        """Equal for rows that were scored on the same frames against the same labels in the same way."""
        prefix = f"{self.params['dataset']}."  # an option that is not set is as one that an earlier segkit lacked
        own = sorted(item for item in self.params.items() if item[0].startswith(prefix) and item[1] is not None)
        return (
            *(str(self.params.get(key)) for key in ("task", "dataset", "granularity", "protocol", "data")),
            str(own),
        )


@dataclass(frozen=True)
class Comparison:
    by: list[str]
    metric: str | None
    """What the rows are ranked by; None for each task's first headline."""
    rows: list[Row]
    data: dict[str, str]
    """What each fingerprint stands for, in words."""

    def ranked_by(self, row: Row) -> str:
        return self.metric or TASKS[row.params["task"]].headlines[0]


def compare(
    store: Store,
    by: Sequence[str],
    where: Sequence[tuple[str, str]] = (),
    runs: Collection[int] | None = None,
    protocol: str | None = None,
    metric: str | None = None,
    per_activity: bool = False,
) -> Comparison:
    """The complete runs, or those among `runs`, with one of `where`'s values for each key; under any `protocol`."""
    wanted = {key: [value for other, value in where if other == key] for key, _ in where}
    chosen = _choose(store, by, wanted, runs)
    if protocol and any(
        TASKS[run.task].gives_segments for run in chosen
    ):  # alignment runs have no segments to score again
        chosen = [run for run in chosen if TASKS[run.task].gives_segments]
    if protocol:
        _note_other_matching(chosen, protocol)
    scores = summaries(store, chosen, protocol)
    rows = _group(chosen, scores, protocol, "seed" in by)
    if "clusterer" in wanted:
        rows = [row for row in rows if row.baseline or any(_is(row.variant, value) for value in wanted["clusterer"])]
    if all(row.baseline for row in rows):
        raise SegkitError("none of those runs has scores to compare. Runs on data without labels have none")
    rows.sort(key=lambda row: (row.panel, [_order(row.params.get(key)) for key in by]))
    keys = [key for key in by if key not in ("clusterer", *_VARIANTS)]
    comparison = Comparison(keys, metric, rows, data_in_words(store, chosen))
    panels: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        panels[row.panel].append(row)
    for panel in panels.values():
        _rank(store, panel, comparison.ranked_by(panel[0]), per_activity)
    return comparison


def _note_other_matching(runs: Sequence[Run], protocol: str) -> None:
    """Say so if predictions that carry the true names are matched anew, or stand beside clusters that were matched."""
    segmenting = [run for run in runs if TASKS[run.task].gives_segments]
    named = [run for run in segmenting if run.params["protocol"] == BY_NAME and run.params.get("method") == RECORDED]
    tools = ", ".join(dict.fromkeys(run.variants[0] for run in named))
    if named and protocol != BY_NAME:
        note(f"protocol {protocol} matches the names of {tools} anew, which hides any confusion between them")
    elif named and len(named) < len(segmenting):
        note(f"{tools} is compared by name, while clusters are first matched with the truth, which favours them")


def _choose(store: Store, by: Sequence[str], where: dict[str, list[str]], ids: Collection[int] | None) -> list[Run]:
    runs = store.runs(ids)
    if not runs:
        raise store.empty()
    keys = [*dict.fromkeys(key for run in runs for key in run.params), "data", "code", "clusterer"]
    for key in [*by, *where]:
        if key not in keys:
            raise unknown("key", key, keys)
    for key, typed in where.items():
        values = [_values(run, key) for run in runs]
        runs = [run for run, held in zip(runs, values, strict=True) if any(starmap(_is, product(held, typed)))]
        if not runs:
            present = {str(one) for held in values for one in held if one is not None}
            raise UsageError(
                f"no run has {key}={' or '.join(typed)}. They have: {', '.join(sorted(present, key=natural))}"
            )
    if unfinished := [f"{run.id} ({run.status})" for run in runs if run.status != "complete"]:
        note(f"runs that are not complete are left out: {', '.join(unfinished[:20])}{' ...' * (len(unfinished) > 20)}")
    if len(unfinished) == len(runs):
        raise SegkitError("no complete run to compare. `segkit runs show RUN` tells what a run lacks")
    return [run for run in runs if run.status == "complete"]


def _values(run: Run, key: str) -> list[Any]:
    """What `--where` may give for the key to choose this run."""
    if key == "data":
        return [run.fingerprint, run.fingerprint[:8]]
    if key == "code":
        return [_code(run), *(version.rpartition("+")[2] for version in run.versions.values())]
    return list(run.variants) if key == "clusterer" else [run.params.get(key)]


def _code(run: Run) -> str:
    return ", ".join(f"{package} {version}" for package, version in sorted(run.versions.items()))


def _is(held: Any, typed: str) -> bool:
    if isinstance(held, int | float) and not isinstance(held, bool):
        try:
            return held == float(typed)
        except ValueError:
            return False
    return str(held).casefold().replace("+", ",") == typed.casefold().replace("+", ",")


def _order(value: Any) -> tuple[int, Any]:
    return (0, value) if isinstance(value, int | float) else (1, natural(value))


class _Identity(NamedTuple):
    """What runs must share for a variant's scores to be averaged."""

    params: str
    variant: str
    asked: bool
    """False for the equal split that comes with every run."""
    own_options: str


def _group(runs: Sequence[Run], scores: dict[int, Summary], protocol: str | None, by_seed: bool) -> list[Row]:
    rows: dict[_Identity, Row] = {}
    for run in runs:  # oldest first, so that the latest repeat of a seed is the one that counts
        variants = run.variants
        params = {
            key: value for key, value in run.params.items() if key not in _VARIANTS and (by_seed or key != "seed")
        }
        params |= {"protocol": protocol or params["protocol"], "data": run.fingerprint, "code": _code(run)}
        owned = {key: key.partition(".")[0] for key in params if "." in key and key.partition(".")[0] in variants}
        shared = str(sorted(item for item in params.items() if item[0] not in owned))
        for variant in scores[run.id]:
            key = _Identity(
                shared, variant, variant in variants, str([params[k] for k in owned if owned[k] == variant])
            )
            if key not in rows:
                own = {k: value for k, value in params.items() if owned.get(k, variant) == variant}
                rows[key] = Row(variant, own, baseline=variant not in variants or variant in ("clock", "raw"))
            rows[key].runs[run.params["seed"]] = run.id
    kept = [row for key, row in rows.items() if key.asked or key._replace(asked=True) not in rows]
    for row in kept:
        each = [scores[run][row.variant] for run in row.runs.values()]
        for metric in each[0]:
            values = [one[metric] for one in each]
            row.mean[metric] = mean = statistics.fmean(values)
            if len(values) > 1:
                row.spread[metric] = (sum((value - mean) ** 2 for value in values) / (len(values) - 1)) ** 0.5
    return kept


def _rank(store: Store, rows: list[Row], metric: str, per_activity: bool) -> None:
    """Mark the best row of a panel, and give every row its paired interval against that one."""
    if any(metric not in row.mean for row in rows):
        raise unknown("metric", metric, rows[0].mean)
    params = rows[0].params
    held = store.values({run for row in rows for run in row.runs.values()}, stored_as(params["protocol"]), metric)
    each = [[held[run, row.variant] for run in row.runs.values()] for row in rows]
    sums = np.array([sum(one.values * one.weights for one in seeds) / len(seeds) for seeds in each])
    weights = np.array([sum(one.weights for one in seeds) / len(seeds) for seeds in each])
    contenders = [i for i, row in enumerate(rows) if not row.baseline] or range(len(rows))
    best = max(contenders, key=lambda i: rows[i].mean[metric])
    strongest = max(rows, key=lambda row: row.mean[metric])
    draws = resampled_scores(each)
    for i, (row, (low, high)) in enumerate(zip(rows, middle_95(draws - draws[best]).tolist(), strict=True)):
        gap = row.mean[metric] - rows[best].mean[metric]
        row.best, row.recordings = abs(gap) < 1e-9 and not row.baseline, int(np.count_nonzero(weights[i]))
        if row.best and strongest.mean[metric] > row.mean[metric] + 1e-9:
            row.beaten_by = strongest.variant
        if i != best and row.recordings > 1:
            row.gap = (gap, low, high)
    activities = np.array(list(store.activities(params["data"]).values()))
    for activity in dict.fromkeys(activities.tolist()) if per_activity else ():
        totals = (part[:, activities == activity].sum(axis=1).tolist() for part in (sums, weights))
        for row, total, weight in zip(rows, *totals, strict=True):
            row.activities |= {activity: total / weight} if weight else {}
