"""The scores of an embedding for alignment, as TCC and CARL define them. Nothing is fitted on what it scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints, row_blocks
from segkit.core.jit import compiled
from segkit.core.notes import note
from segkit.metrics.values import Share, percent

MOST_CLASSIFIER_FRAMES = 20_000


@dataclass(frozen=True)
class Clip:
    """An embedded recording, with phases numbered in their order from 0."""

    embedding: Floats
    phases: Ints


def alignment_scores(
    train: Sequence[Clip], val: Sequence[Clip], retimed: Sequence[Clip], stride: int
) -> dict[str, list[Share]]:
    """Each validation clip's share in each score. `retimed` are the same clips, cropped and played unevenly."""
    scores = {}
    scores["phase_accuracy"], scores["retimed_accuracy"] = phase_accuracy(train, val, retimed)
    for level in (50, 10):
        (scores[f"phase_accuracy_{level}"],) = phase_accuracy(train[: max(1, level * len(train) // 100)], val)
    scores["progress"] = progress(train, val)
    if len(val) > 1:
        scores |= neighbour_scores([Clip(clip.embedding[::stride], clip.phases[::stride]) for clip in val])
    else:
        note("only one recording is scored, so there is no tau or AP")
    return scores


def phase_accuracy(train: Sequence[Clip], *scored: Sequence[Clip]) -> list[list[Share]]:
    """For each list of clips, the frames whose phase scikit-learn's default SVC gets right."""
    from sklearn.dummy import DummyClassifier
    from sklearn.svm import SVC

    rows, phases = np.concatenate([c.embedding for c in train]), np.concatenate([c.phases for c in train])
    if (step := -(-len(rows) // MOST_CLASSIFIER_FRAMES)) > 1:
        note(f"the phase classifier was fitted on one in {step} of {len(rows):,} training frames")
    classifier = (SVC() if len(set(phases[::step].tolist())) > 1 else DummyClassifier()).fit(
        rows[::step], phases[::step]
    )
    return [
        [percent((classifier.predict(c.embedding) == c.phases).sum(), len(c.phases)) for c in clips] for clips in scored
    ]


def progress(train: Sequence[Clip], val: Sequence[Clip]) -> list[Share]:
    """The mean over key events of R^2, for a least-squares fit of the time since the event."""
    events = max(int(clip.phases.max()) for clip in [*train, *val])
    rows = np.concatenate([clip.embedding for clip in train], dtype=np.float64)
    targets, centre = np.concatenate([_since_events(clip.phases, events) for clip in train]), rows.mean(axis=0)
    slopes = np.linalg.lstsq(rows - centre, targets - targets.mean(axis=0), rcond=1e-7)[0]
    truths = [_since_events(clip.phases, events) for clip in val]
    variance = np.concatenate(truths).var(axis=0) + 1e-12
    errors = (
        (clip.embedding - centre) @ slopes + targets.mean(axis=0) - t for clip, t in zip(val, truths, strict=True)
    )
    return [(1 - float(np.mean(np.square(error) / variance)), len(error)) for error in errors]


def _since_events(phases: Ints, events: int) -> Floats:
    """(t - e_k) / T, where e_k is phase k's last frame; the next phase's first if k is skipped; else the last frame."""
    ends = []
    for k in range(max(events, 1)):
        later = np.flatnonzero(phases > k)
        ends.append(later[0] - (later[0] > 0 and phases[later[0] - 1] == k) if len(later) else len(phases) - 1)
    return (np.arange(len(phases))[:, None] - np.array(ends)) / len(phases)


def neighbour_scores(clips: Sequence[Clip]) -> dict[str, list[Share]]:
    """Kendall's tau-b of nearest-frame matches between clips, and precision among a frame's nearest in the others."""
    rows = np.concatenate([clip.embedding for clip in clips], dtype=np.float64)
    rows -= rows.mean(axis=0)
    phases, edges = np.concatenate([clip.phases for clip in clips]), np.cumsum([0, *(len(c.phases) for c in clips)])
    squares, others = np.square(rows).sum(axis=1), np.arange(len(clips))
    scores: dict[str, list[Share]] = {"tau": [], "ap5": [], "ap10": [], "ap15": []}
    for i, clip in enumerate(clips):
        own, matches, hits = slice(edges[i], edges[i + 1]), [], []
        for part in row_blocks(len(clip.phases), len(rows)):
            distances = squares - 2 * rows[own][part] @ rows.T
            matches.append([distances[:, edges[j] : edges[j + 1]].argmin(axis=1) for j in others[others != i]])
            distances[:, own] = np.inf
            count = min(15, len(rows) - len(clip.phases))
            nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
            nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
            hits.append(phases[nearest] == clip.phases[part, None])
        taus = [tau for tau in map(_tau, np.concatenate(matches, axis=1)) if tau == tau]
        scores["tau"].append((float(np.mean(taus)) if taus else 0.0, len(taus)))
        for k in (5, 10, 15):
            scores[f"ap{k}"].append((100 * float(np.concatenate(hits)[:, :k].mean()), 1))
    pairs, kept = len(clips) * (len(clips) - 1), sum(weight for _, weight in scores["tau"])
    if kept < 0.95 * pairs:
        note(f"tau leaves out {pairs - kept} of {pairs} pairs, in which every frame is matched to one")
    return scores if kept else {**scores, "tau": [(0.0, 1)] * len(clips)}


@compiled
def _tau(matched: Ints) -> float:
    """Tau-b between position and value; NaN if all values are equal."""
    balance = unequal = 0
    for i in range(len(matched)):
        for earlier in matched[:i]:
            balance += (matched[i] > earlier) - (matched[i] < earlier)
            unequal += matched[i] != earlier
    return balance / np.sqrt(unequal * (len(matched) * (len(matched) - 1) / 2))
