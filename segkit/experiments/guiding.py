"""The guided task on one activity: a learner gets some of the labels, and is scored on the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segkit.actions.known import by_row
from segkit.clustering import checked
from segkit.core.arrays import Ints
from segkit.core.errors import InputError
from segkit.core.recording import Recording
from segkit.core.segmentation import NO_LABEL, UNKNOWN, Segmentation
from segkit.experiments.segmenting import Trial, Unit
from segkit.store.records import Outcome

_USUAL_AMOUNTS = {"recordings": 0.2, "start": 1 / 3, "moments": 1.0}


def guide(unit: Unit, splits: Sequence[str | None], trial: Trial) -> list[Outcome]:
    """With splits, labels come only from the train split, by default all of them, and only the others are scored."""
    recordings, supervision = unit.recordings, trial.params["supervision"]
    if not all(recording.truth for recording in recordings):
        raise InputError("the guided task needs the labels of every recording")
    names, truths = _classes(recordings)
    has_splits = "val" in splits
    amount = trial.params["amount"] or (1.0 if has_splits else _USUAL_AMOUNTS[supervision])
    given = [np.full(len(truth), -1) for truth in truths]
    rng = np.random.default_rng(trial.seed)
    for place, i in enumerate(i for i, split in enumerate(splits) if split != "val"):
        frames = _shown(truths[i], supervision, amount, place + trial.seed, rng)
        given[i][frames] = truths[i][frames]
    # Learners see numbers only for the classes that they are shown, so not even their count is given away.
    shown = np.setdiff1d(np.concatenate(given), [-1])
    if len(shown) < 2:
        raise InputError("the labels that are shown hold fewer than two classes. Raise the amount")
    numbered = (np.where(labels >= 0, np.searchsorted(shown, labels), -1) for labels in given)
    rows = [by_row(labels, recording.row_edges) for labels, recording in zip(numbered, recordings, strict=True)]

    outcomes = []
    for recording, truth, labels, split in zip(recordings, truths, given, splits, strict=True):
        is_scored = (split == "val" or not has_splits) & ((labels < 0) | (supervision == "moments"))
        scored = Segmentation.from_labels(np.where(is_scored, truth, NO_LABEL), names)
        outcomes.append(Outcome(recording.name, truth=scored, background=recording.background))
    if not any(outcome.truth and outcome.truth.k for outcome in outcomes):
        raise InputError("every label is shown, so none is left to score. Lower the amount, or give the data splits")
    many, predicted = [series for series, _ in unit.embed(trial)], (*(names[i] for i in shown), UNKNOWN)
    for learner in trial.variants:
        found = checked(
            f"learner {learner.name}", learner.instance.learn(many, [one.copy() for one in rows], trial.seed), many
        )
        for outcome, recording, one in zip(outcomes, recordings, found, strict=True):
            ids = np.where((one.ids >= 0) & (one.ids < len(shown)), one.ids, len(shown))
            outcome.segmentations[learner.name] = recording.in_source_frames(replace(one, ids=ids, names=predicted))
            outcome.k_asked[learner.name] = len(shown)
    return outcomes


def _classes(recordings: Sequence[Recording]) -> tuple[tuple[str, ...], list[Ints]]:
    """The classes of all recordings, and each frame's. A background that the dataset sets apart is no class."""
    numbers: dict[str, int] = {}
    truths = []
    for recording in recordings:
        assert recording.truth
        background = (recording.background or "").casefold()
        names = [
            background if i == NO_LABEL else str(recording.truth.name(i)).casefold()
            for i in recording.truth.ids.tolist()
        ]
        ids = [NO_LABEL if name == background else numbers.setdefault(name, len(numbers)) for name in names]
        truths.append(np.repeat(ids, np.diff(recording.truth.bounds)))
    return tuple(numbers), truths


def _shown(truth: Ints, supervision: str, amount: float, place: int, rng: np.random.Generator) -> Ints | slice:
    """The frames whose labels the learner gets, in the recording at that `place` among those that may be labelled."""
    if supervision == "recordings":
        is_chosen = np.ceil((place + 1) * amount - 1e-9) > np.ceil(place * amount - 1e-9)
        return slice(None if is_chosen else 0)
    if supervision == "start":
        return slice(round(amount * len(truth)))
    bounds = Segmentation.from_labels(truth).bounds
    return rng.permutation(rng.integers(bounds[:-1], bounds[1:]))[: round(amount * (len(bounds) - 1))]
