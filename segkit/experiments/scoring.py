"""Scoring a run from what the store holds, and what a finished run reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from segkit.core.errors import UsageError
from segkit.experiments.tasks import TASKS
from segkit.metrics.matching import Case
from segkit.metrics.protocols import PROTOCOLS, protocol
from segkit.metrics.values import Values
from segkit.store.records import Outcome, Run, Status, Summary
from segkit.store.store import Store


@dataclass(frozen=True)
class Result:
    """A run, what it made of each recording so far, and its scores under `protocol`."""

    run: Run
    videos: int
    outcomes: list[Outcome]
    protocol: str
    summary: Summary
    finished: int
    """The recordings that have a result."""
    models: dict[str, Any] = field(default_factory=dict)
    """By activity, straight after an alignment run."""

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.error]

    @property
    def scores(self) -> Summary:
        return {variant: self.summary[variant] for variant in self.run.variants if variant in self.summary}

    @property
    def baseline(self) -> dict[str, float] | None:
        """The scores of cutting each recording into K equal parts."""
        return self.summary.get("equal")


def result(store: Store, run_id: int, protocol_name: str | None = None) -> Result:
    """A stored run. Scores under another protocol than its own are computed from its segments, and kept."""
    run = store.run(run_id)
    name = protocol_name or run.params["protocol"]
    summary = summaries(store, [run], name).get(run.id, {})
    outcomes = store.outcomes(run)
    finished = sum(outcome.error is None for outcome in outcomes)
    return Result(run, len(store.activities(run.fingerprint)), outcomes, name, summary, finished)


def stored_as(name: str) -> str:
    """The key of a protocol's scores in the store. Those of an earlier formula lie under another, and are not used."""
    revision = PROTOCOLS[name].revision if name in PROTOCOLS else 1
    return name if revision == 1 else f"{name}@{revision}"


def summaries(store: Store, runs: Sequence[Run], name: str | None) -> dict[int, Summary]:
    """The scores of the finished runs, under the protocol `name` or each under its own."""
    wanted = {run.id: name or run.params["protocol"] for run in runs if run.status != "incomplete"}
    held = store.summaries(wanted)
    missing = [run for run in runs if run.id in wanted and (run.id, stored_as(wanted[run.id])) not in held]
    for run in missing:
        if not TASKS[run.task].gives_segments:
            raise UsageError(f"run {run.id} is an alignment run, which has no segments to score under '{name}'")
        scores = _score(store.outcomes(run), store.activities(run.fingerprint), wanted[run.id])
        store.add_scores(run.id, stored_as(wanted[run.id]), scores)
    held |= store.summaries([run.id for run in missing])
    return {run: held[run, stored_as(name)] for run, name in wanted.items()}


def finish(store: Store, run: Run) -> None:
    """Score a run whose every recording has an outcome, and give it its status."""
    outcomes, activities = store.outcomes(run), store.activities(run.fingerprint)
    good = sum(outcome.error is None for outcome in outcomes)
    status: Status = "complete" if good == len(activities) else "partial" if good else "failed"
    name = run.params["protocol"]
    store.finish(run.id, status, stored_as(name), _score(outcomes, activities, name))


def _score(outcomes: Sequence[Outcome], activities: Mapping[str, str], name: str) -> dict[str, dict[str, Values]]:
    good = [outcome for outcome in outcomes if outcome.error is None]
    if scored := [outcome.shares for outcome in good if outcome.shares]:
        metrics = [m for m in scored[0]["model"] if all(m in shares["model"] for shares in scored)]
        return {
            v: {m: Values.of(o.shares[v][m] if o.shares else (0, 0) for o in good) for m in metrics} for v in scored[0]
        }
    return {variant: protocol(name).score(cases) for variant, cases in cases_of(good, activities).items()}


def cases_of(outcomes: Sequence[Outcome], activities: Mapping[str, str]) -> dict[str, list[Case]]:
    """By variant, the labelled recordings as a protocol takes them."""
    cases: dict[str, list[Case]] = {}
    for one in outcomes:
        for variant, found in one.segmentations.items() if one.truth else ():
            assert one.truth
            case = Case(found, one.truth, activities[one.name], one.background, one.k_asked[variant])
            cases.setdefault(variant, []).append(case)
    return cases
