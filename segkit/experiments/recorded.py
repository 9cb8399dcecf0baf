"""Recording another tool's predictions as a run."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from segkit.clusterers.equal import Equal
from segkit.core.errors import InputError, UsageError, describe
from segkit.core.notes import collect_notes
from segkit.core.progress import advance
from segkit.core.recording import Entry
from segkit.core.segmentation import Segmentation
from segkit.datasets.survey import load_checked
from segkit.experiments.data import Data
from segkit.experiments.label_sets import LabelSet
from segkit.experiments.outside import against, chosen_protocol, uses_true_names, with_background
from segkit.experiments.scoring import finish
from segkit.experiments.segmenting import classes_of
from segkit.experiments.settings import SELECTION, resolve
from segkit.formats.labels.spans import Target
from segkit.metrics.matching import Case
from segkit.metrics.protocols import BY_NAME, protocol
from segkit.store.records import RECORDED, Outcome
from segkit.store.store import Store


def record(store: Store, predictions: LabelSet, name: str, params: Mapping[str, Any]) -> int:
    """Score the predictions on a dataset's recordings, as `train` would its own, and return the new run's id."""
    if not re.fullmatch(r"[^,\s][^,]*", name) or name in ("equal", "clock", "raw"):
        raise UsageError(f"the name '{name}' must hold no comma, and must not be that of a baseline")
    (setting,) = resolve([{**params, "method": "raw", "clusterers": "equal"}])
    data, outcomes = setting.data, []
    if not data.labelled:
        raise InputError(f"{data.root} has no labels to score the predictions against")
    for entry in data.entries:
        with collect_notes() as notes:
            try:
                outcomes.append(replace(_outcome(data, entry, predictions, name), notes=notes))
            except InputError as error:
                outcomes.append(Outcome(entry.name, error=describe(error)))
        advance("recordings", len(outcomes), len(data.entries))
    cases = [Case(one.segmentations[name], one.truth) for one in outcomes if one.truth]
    if not cases:
        raise InputError(f"none of the predictions fits the dataset. {outcomes[0].error}")

    chosen = chosen_protocol(params.get("protocol"), cases)
    are_clusters = chosen != BY_NAME and not uses_true_names(cases)
    for one in (one for one in outcomes if one.truth):
        found = one.segmentations[name]
        found = with_background(found) if protocol(chosen).background == "pinned" else found
        one.segmentations[name] = replace(found, names=None) if are_clusters else found
    of_data = {"task", "dataset", "seed", *SELECTION, *data.dataset.options}
    kept = {key: value for key, value in setting.params.items() if key in of_data}
    kept |= {"method": RECORDED, "clusterers": name, "k": "truth", "protocol": chosen}
    run = store.start(kept, data.fingerprint, data.activities, {}, data.root if data.root.exists() else None, False)
    store.record({run: outcomes})
    finish(store, store.run(run))
    return run


def _outcome(data: Data, entry: Entry, predictions: LabelSet, name: str) -> Outcome:
    own = predictions.find(f"{entry.activity}/{entry.name}")
    if own is None:
        raise InputError(f"{predictions.source} has no prediction for {entry.name}")
    recording = load_checked(data.dataset.instance, entry, needs_labels=True)
    assert recording.truth
    predicted = predictions.recordings[own](Target(entry.name, recording.frames, recording.clock))
    found, truth = against(entry.name, predicted, recording.truth)
    k = len(classes_of(recording))
    equal = recording.in_source_frames(Segmentation.from_labels(Equal().cluster(recording.series, k, 0)))
    segmentations = {name: replace(found, clock=recording.clock), "equal": equal.head(truth.frames)}
    asked = {name: None, "equal": k}
    return Outcome(entry.name, truth=truth, background=recording.background, segmentations=segmentations, k_asked=asked)
