"""The alignment task on one activity: fit without labels, then score beside a clock and the raw features."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from segkit.align.models import Model
from segkit.align.warping.hard import dtw
from segkit.core.arrays import Floats, Ints
from segkit.core.channels import first_channels
from segkit.core.errors import InputError
from segkit.core.notes import collect_notes, note
from segkit.core.rates import Resampled, at_one_rate, slowest_rate
from segkit.core.recording import Recording, Series
from segkit.core.retiming import retimed
from segkit.experiments.segmenting import Trial, Unit, embedding
from segkit.metrics.alignment import Clip, alignment_scores
from segkit.metrics.values import Share
from segkit.store.records import Outcome

_MOST_RAW_DIMS = 4096
_PATH_POINTS = 300


def align(unit: Unit, splits: Sequence[str | None], trial: Trial) -> list[Outcome]:
    """Without splits, the method sees every recording, and every third labelled one is scored."""
    recordings, rate = list(map(_with_rows, at_one_rate(unit.recordings))), slowest_rate(unit.recordings)
    training = [r.series for r, split in zip(recordings, splits, strict=True) if split != "val"]
    if not training:
        raise InputError("no recording of the activity is in the train split")
    fitted = trial.method.instance.fit(training, 1, trial.seed)
    outcomes = [Outcome(recording.name) for recording in recordings]
    outcomes[0].losses = [float(loss) for loss in getattr(fitted, "losses", [])]
    if isinstance(fitted, Model):
        outcomes[0].model = replace(fitted, channels=first_channels(recordings), rate=rate)

    labelled = [i for i, recording in enumerate(recordings) if recording.truth]
    held_out = labelled[2::3] if len(labelled) > 5 else labelled[1:][-2:]  # tau needs two
    val = [i for i in labelled if splits[i] == "val"] if "val" in splits else held_out
    train = [i for i in labelled if i not in val]
    if not (train and val):
        return outcomes
    if "val" not in splits:
        note(f"no splits: the method saw every recording, without labels, and {len(val)} of them are scored")
    phases = dict(zip(labelled, _phases([recordings[i] for i in labelled]), strict=True))
    rng = np.random.default_rng(0)
    replays = {i: retimed(len(phases[i]), rng) for i in val}

    def score(variant: str, embed: Callable[[Series], Floats]) -> dict[str, list[Share]]:
        clips = {i: Clip(embed(recordings[i].series), phases[i]) for i in labelled}
        replayed = (Series(recordings[i].series.features[shown], np.arange(len(shown))) for i, shown in replays.items())
        others = [Clip(embed(series), phases[i][replays[i]]) for i, series in zip(val, replayed, strict=True)]
        with collect_notes() as notes:
            scores = alignment_scores(
                [clips[i] for i in train], [clips[i] for i in val], others, trial.params["stride"]
            )
        for text in notes:
            note(f"{variant}: {text}")
        return scores

    every = -(-training[0].features.shape[1] // _MOST_RAW_DIMS)
    variants = {
        "model": score("model", lambda series: embedding(trial.method.name, fitted, series).features),
        "clock": score("clock", lambda series: np.arange(len(series))[:, None] / len(series)),
        "raw": score("raw", lambda series: series.features[:, ::every]),
    }
    for i, outcome in enumerate(outcomes):
        is_seen = splits[i] != "val"
        outcome.details["split"] = " and ".join(["trained on"] * is_seen + ["scored"] * (i in val)) or "not used"
    outcomes[val[0]].details["path"] = _example_path(trial, fitted, recordings[val[0]], recordings[train[0]])
    for variant, metrics in variants.items():
        for metric, shares in metrics.items():
            total = sum(weight for _, weight in shares)  # each activity weighs the same in a run's mean
            for i, (value, weight) in zip(val, shares, strict=True):
                outcomes[i].shares.setdefault(variant, {})[metric] = (value, weight / total)
    return outcomes


def _with_rows(resampled: Resampled) -> Recording:
    """The recording with its resampled rows, each of which is numbered by its first frame."""
    if resampled.factor == 1:
        return resampled.recording
    return replace(resampled.recording, series=Series(resampled.series.features, resampled.row_edges[:-1]), edges=None)


def _example_path(trial: Trial, fitted: object, first: Recording, second: Recording) -> dict[str, object]:
    """Some points of the path between two recordings' embeddings."""
    steps = [len(one.series) // _PATH_POINTS + 1 for one in (first, second)]
    x, y = (embedding(trial.method.name, fitted, one.series).features for one in (first, second))
    rows = dtw(x[:: steps[0]], y[:: steps[1]]).path * steps
    points = np.column_stack([first.series.frames[rows[:, 0]], second.series.frames[rows[:, 1]]])
    return {"to": second.name, "points": points.tolist()}


def _phases(recordings: Sequence[Recording]) -> list[Ints]:
    """Each row's phase. Labels that are numbers are in that order; others are in the order of their mean time."""
    each = [
        np.array([str(r.truth.name(i)).casefold() for i in r.truth.ids.tolist()]).repeat(np.diff(r.truth.bounds))[
            r.series.frames
        ]
        for r in recordings
        if r.truth
    ]
    names, indices = np.unique(np.concatenate(each), return_inverse=True)
    times = np.bincount(indices, np.concatenate([np.linspace(0, 1, len(one)) for one in each])) / np.bincount(indices)
    order = names.astype(float) if all(name.lstrip("-").isdecimal() for name in names) else times
    return np.split(order.argsort().argsort()[indices], np.cumsum(list(map(len, each)))[:-1])
