"""A run recording by recording: each one's scores, and its segments under the matching that gave those."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.notes import note
from segkit.core.segmentation import NO_DATA, NO_LABEL, Segmentation
from segkit.experiments.scoring import cases_of, stored_as
from segkit.metrics.protocols import protocol
from segkit.store.records import Outcome, Run
from segkit.store.store import Store

TRUTH, NOT_SCORED = "truth", "not scored"


def recording_scores(
    store: Store, run: Run, name: str, metrics: Sequence[str]
) -> tuple[list[str], dict[str, dict[str, Floats]]]:
    """The recordings that were finished, and by variant and metric each one's score, with NaN where it has none.

    A score that is pooled over recordings is given as the recording's share of it.
    """
    failed = {one.name for one in store.remarks(run) if one.error}
    names = [one for one in store.activities(run.fingerprint) if one not in failed]
    scores: dict[str, dict[str, Floats]] = {}
    for metric in metrics:
        for (_, variant), held in store.values([run.id], stored_as(name), metric).items():
            scores.setdefault(variant, {})[metric] = np.where(held.weights > 0, held.values, np.nan)
    return names, {variant: scores[variant] for variant in run.variants if variant in scores}


def recording_records(store: Store, run: Run, name: str, metrics: Sequence[str]) -> list[dict[str, Any]]:
    """The same as a record for each scored recording and variant."""
    names, scores = recording_scores(store, run, name, metrics)
    activities = store.activities(run.fingerprint)
    if failed := sorted(activities.keys() - set(names)):
        note(f"{len(failed)} of {len(activities)} recordings failed and have no row, such as {failed[0]}")
    return [
        {"name": recording, "activity": activities[recording], "clusterer": variant}
        | {metric: None if np.isnan(each[i]) else round(float(each[i]), 4) for metric, each in own.items()}
        for i, recording in enumerate(names)
        for variant, own in scores.items()
        if not all(np.isnan(each[i]) for each in own.values())
    ]


def timelines(run: Run, outcomes: Sequence[Outcome], activities: dict[str, str]) -> dict[str, dict[str, Segmentation]]:
    """Each recording's truth and predictions, in which a cluster is called after the class that it is scored as.

    Under a protocol that matches per activity, `outcomes` must hold whole activities.
    """
    bands = {one.name: {TRUTH: _as_text(one.truth, NOT_SCORED)} if one.truth else {} for one in outcomes}
    labelled = [one for one in outcomes if one.truth and one.error is None]
    cases, rules = cases_of(labelled, activities), protocol(run.params["protocol"])
    spelled = {name.casefold(): name for one in labelled if one.truth for name in one.truth.classes}
    for variant in run.variants:
        for group in rules.matched(cases.get(variant, [])):
            for i, matched in group.items():
                found = labelled[i].segmentations[variant]
                classes = {cluster: spelled.get(name, name) for cluster, name in matched.class_of.items()}
                bands[labelled[i].name][variant] = _as_text(found, "background", classes)
        for one in outcomes:
            if variant in one.segmentations and not one.truth:
                bands[one.name][variant] = _as_text(one.segmentations[variant], "background")
    return bands


def _as_text(found: Segmentation, no_label: str, classes: dict[str, str] | None = None) -> Segmentation:
    def text(label: int) -> str:
        own = str(found.name(label))
        if classes is None or label == NO_DATA:
            return no_label if label == NO_LABEL else own
        return classes.get("" if label == NO_LABEL else own.casefold()) or f"unmatched {own}"

    ids, places = np.unique(found.ids, return_inverse=True)
    return replace(found, ids=places, names=tuple(map(text, ids.tolist())))
