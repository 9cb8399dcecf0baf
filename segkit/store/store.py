"""The questions that segkit asks of the store, and the changes that it makes."""

import hashlib
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Table, Text, cast, delete, func, insert, select, true, update

from segkit.core.errors import SegkitError
from segkit.core.notes import COLLAPSED
from segkit.metrics.values import Values
from segkit.store import tables
from segkit.store.database import Database
from segkit.store.packing import pack_segments, pack_values, unpack_segments, unpack_values
from segkit.store.records import Outcome, Run, Status, Summary

_DETAILS = "details"  # they share a column with the alignment scores, under a key that no variant has
_FIRST = "Try `segkit demo`, or `segkit train --dataset NAME`"
_AS_IS = ("name", "error", "traceback", "notes", "seconds", "losses", "background", "shares")


def store_path(path: Path | str | None) -> Path:
    """Where the store is: at `path`, else $SEGKIT_DB, else ./experiments.db."""
    return Path(path or os.environ.get("SEGKIT_DB") or "experiments.db").expanduser()


class Store:
    """The store at `store_path(path)`. Only with `create` may it be missing."""

    def __init__(self, path: Path | str | None = None, create: bool = False) -> None:
        self.path = store_path(path)
        if not create and not self.path.exists():
            raise self.empty()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._database = Database(self.path)
        self._unsaved: dict[tuple[int, str], Mapping[str, Mapping[str, Values]]] = {}
        self._activities: dict[str, dict[str, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        try:
            if isinstance(error, Exception) and not isinstance(error, SegkitError):  # damage may show only later
                self._database.check()
        finally:
            self._database.close()

    def empty(self) -> SegkitError:
        return no_runs(self.path)

    def start(
        self,
        params: Mapping[str, Any],
        fingerprint: str,
        activities: Mapping[str, str],
        versions: Mapping[str, str],
        root: Path | None,
        resume: bool,
    ) -> int:
        """A new run or, with `resume`, the furthest one with the same parameters, data and code."""
        runs = tables.runs
        key = hashlib.sha256(json.dumps([params, fingerprint, versions], sort_keys=True).encode()).hexdigest()
        same = select(runs.c.id).where(runs.c.key == key).order_by(runs.c.status != "complete", runs.c.id.desc())
        with self._database.transaction(write=True) as connection:
            if resume and (found := connection.scalar(same)) is not None:
                return found
            collection = {"fingerprint": fingerprint, "activities": activities}
            connection.execute(insert(tables.collections).prefix_with("OR IGNORE"), collection)
            started = datetime.now(UTC).isoformat(timespec="seconds")
            row = {"key": key, "status": "incomplete", "params": params, "fingerprint": fingerprint, "seconds": 0}
            row |= {"versions": versions, "root": root and str(root), "started": started}
            return connection.execute(insert(runs).returning(runs.c.id), row).scalar_one()

    def record(self, outcomes: Mapping[int, Sequence[Outcome]]) -> None:
        """Write one unit's outcomes for each run, all or nothing."""
        with self._database.transaction(write=True) as connection:
            for run, found in outcomes.items():
                old = tables.segmentations.c
                connection.execute(
                    delete(tables.segmentations).where(old.run == run, old.name.in_(o.name for o in found))
                )
                _put(connection, tables.outcomes, [{"run": run, **_outcome_row(outcome)} for outcome in found])
                _put(connection, tables.segmentations, [{"run": run, **row} for o in found for row in _segment_rows(o)])

    def finish(self, run: int, status: Status, protocol: str, scores: Mapping[str, Mapping[str, Values]]) -> None:
        """Give a run its status together with its scores. Those under other protocols are out of date, and go."""
        spent = select(func.total(tables.outcomes.c.seconds)).where(tables.outcomes.c.run == run).scalar_subquery()
        with self._database.transaction(write=True) as connection:
            for table in (tables.summaries, tables.packed):
                connection.execute(delete(table).where(table.c.run == run))
            _put_scores(connection, run, protocol, scores)
            connection.execute(update(tables.runs).where(tables.runs.c.id == run).values(status=status, seconds=spent))

    def add_scores(self, run: int, protocol: str, scores: Mapping[str, Mapping[str, Values]]) -> None:
        """Keep scores under another protocol. A read-only store keeps them only while it is open."""
        if self._database.is_read_only:
            self._unsaved[run, protocol] = scores
            return
        with self._database.transaction(write=True) as connection:
            _put_scores(connection, run, protocol, scores)

    def delete(self, runs: Collection[int]) -> None:
        self.runs(runs)
        with self._database.transaction(write=True) as connection:
            connection.execute(delete(tables.runs).where(tables.runs.c.id.in_(runs)))

    def runs(self, ids: Collection[int] | None = None) -> list[Run]:
        """The runs with those ids, in that order, or all."""
        query = select(*(tables.runs.c[field.name] for field in fields(Run))).order_by(tables.runs.c.id)
        if ids is not None:
            query = query.where(tables.runs.c.id.in_(i for i in ids if abs(i) < 2**63))
        with self._database.transaction() as connection:
            found = {row.id: Run(*row) for row in connection.execute(query).all()}
            aligning = [run.id for run in found.values() if run.task == "align" and run.status == "complete"]
            c = tables.outcomes.c
            for run in connection.scalars(
                select(c.run).where(c.run.in_(aligning), cast(c.notes, Text).contains(COLLAPSED))
            ):
                found[run] = replace(found[run], status="collapsed")
        if missing := [i for i in ids or () if i not in found]:
            raise SegkitError(f"no run {missing[0]} in {self.path}. `segkit runs list` shows those that it holds")
        return list(found.values()) if ids is None else [found[i] for i in ids]

    def run(self, run: int) -> Run:
        return self.runs([run])[0]

    def activities(self, fingerprint: str) -> dict[str, str]:
        """The activity of each recording that a run was given, in the order of its packed values."""
        table = tables.collections
        if fingerprint not in self._activities:
            with self._database.transaction() as connection:
                query = select(table.c.activities).where(table.c.fingerprint == fingerprint)
                self._activities[fingerprint] = dict(connection.execute(query).all()[0][0])
        return self._activities[fingerprint]

    def done(self, run: int) -> set[str]:
        """The recordings that need no more work."""
        table = tables.outcomes
        return {row.name for row in self._rows(select(table.c.name).where(table.c.run == run, table.c.error.is_(None)))}

    def outcomes(self, run: Run, names: Collection[str] | None = None) -> list[Outcome]:
        """Those recorded so far, of all recordings or of those named, in the dataset's order."""
        order, found = self.activities(run.fingerprint), {}
        with self._database.transaction() as connection:
            rows, parts = (
                connection.execute(select(t).where(t.c.run == run.id, true() if names is None else t.c.name.in_(names)))
                .mappings()
                .all()
                for t in (tables.outcomes, tables.segmentations)
            )
            for row in rows:
                one = Outcome(**{key: row[key] for key in _AS_IS}, truth=row["truth"] and unpack_segments(row["truth"]))
                found[one.name] = replace(one, details=row["shares"].pop(_DETAILS, {}))
            for row in sorted(parts, key=lambda row: [*run.variants, row["variant"]].index(row["variant"])):
                found[row["name"]].segmentations[row["variant"]] = unpack_segments(row["segments"])
                found[row["name"]].k_asked[row["variant"]] = row["k_asked"]
        return [found[name] for name in order if name in found]

    def remarks(self, run: Run) -> list[Outcome]:
        """The outcomes that have an error or a note, with nothing but those."""
        c = tables.outcomes.c
        query = select(c.name, c.error, c.notes).where(
            c.run == run.id, c.error.is_not(None) | (cast(c.notes, Text) != "[]")
        )
        return [Outcome(name, error, notes=notes) for name, error, notes in self._rows(query)]

    def summaries(self, runs: Collection[int]) -> dict[tuple[int, str], Summary]:
        """By run and protocol."""
        rows = self._rows(select(tables.summaries).where(tables.summaries.c.run.in_(runs)))
        unsaved = {place: _summary(scores) for place, scores in self._unsaved.items() if place[0] in runs}
        return {(row.run, row.protocol): row.scores for row in rows} | unsaved

    def values(self, runs: Collection[int], protocol: str, metric: str) -> dict[tuple[int, str], Values]:
        """One metric recording by recording, by run and variant."""
        c = tables.packed.c
        query = select(c.run, c.variant, c["values"], c.weights)
        with self._database.transaction() as connection:
            rows = connection.execute(query.where(c.run.in_(runs), c.protocol == protocol, c.metric == metric)).all()
            found = {(run, variant): unpack_values(values, weights) for run, variant, values, weights in rows}
        for run in runs:
            found |= {
                (run, v): own[metric] for v, own in self._unsaved.get((run, protocol), {}).items() if metric in own
            }
        return found

    def _rows(self, query: Any) -> Sequence[Any]:
        with self._database.transaction() as connection:
            return connection.execute(query).all()


class NoRunsError(SegkitError):
    """The store is missing or empty."""


def no_runs(path: Path | str | None) -> NoRunsError:
    return NoRunsError(f"no runs in {store_path(path)} yet. {_FIRST}")


def _put(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(insert(table).prefix_with("OR REPLACE"), rows)


def _outcome_row(outcome: Outcome) -> dict[str, Any]:
    row = {name: getattr(outcome, name) for name in _AS_IS} | {"truth": outcome.truth and pack_segments(outcome.truth)}
    return row | {"shares": outcome.shares | ({_DETAILS: outcome.details} if outcome.details else {})}


def _segment_rows(outcome: Outcome) -> list[dict[str, Any]]:
    return [
        {
            "name": outcome.name,
            "variant": v,
            "k_asked": outcome.k_asked[v],
            "k_found": s.k,
            "segments": pack_segments(s),
        }
        for v, s in outcome.segmentations.items()
    ]


def _summary(scores: Mapping[str, Mapping[str, Values]]) -> Summary:
    return {
        variant: {metric: mean for metric, values in metrics.items() if (mean := values.mean) is not None}
        for variant, metrics in scores.items()
    }


def _put_scores(connection: Connection, run: int, protocol: str, scores: Mapping[str, Mapping[str, Values]]) -> None:
    summary = _summary(scores)
    place = {"run": run, "protocol": protocol}
    _put(connection, tables.summaries, [{**place, "scores": summary}])
    rows = [
        {**place, "variant": variant, "metric": metric, **pack_values(scores[variant][metric])}
        for variant, metrics in summary.items()
        for metric in metrics
    ]
    _put(connection, tables.packed, rows)
