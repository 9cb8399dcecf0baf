"""The one-to-one map from clusters to classes with the most agreeing frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from segkit.core.arrays import Ints
from segkit.core.errors import InputError
from segkit.core.segmentation import NO_DATA, NO_LABEL, Segmentation

BackgroundRule = Literal["class", "pinned", "deleted"]
_ABSENT = "\0"  # frames without a prediction, which match no class
_MAX_PAIRS = 50_000_000


@dataclass(frozen=True)
class Case:
    """One recording to score. `k` is the number of clusters that was asked for."""

    prediction: Segmentation
    truth: Segmentation
    activity: str = "all"
    background: str | None = None
    k: int | None = None


@dataclass(frozen=True)
class Matched:
    """A recording's scored frames as indices into `classes`. Higher indices are clusters that matched no class."""

    truth: Ints
    prediction: Ints
    classes: list[str]
    size: int
    k: int
    pinned: int | None
    """The background's index, under the rule that scores it apart."""
    class_of: dict[str, str]
    """The class of each cluster that has one, both by their names in lower case."""

    @cached_property
    def hits(self) -> Ints:
        return np.bincount(self.truth[self.truth == self.prediction], minlength=self.size)

    @cached_property
    def true(self) -> Ints:
        return np.bincount(self.truth, minlength=self.size)

    @cached_property
    def predicted(self) -> Ints:
        return np.bincount(self.prediction, minlength=self.size)

    @cached_property
    def union(self) -> Ints:
        return self.true + self.predicted - self.hits

    @cached_property
    def foreground(self) -> np.ndarray:
        return np.arange(self.size) != self.pinned

    @cached_property
    def runs(self) -> tuple[Segmentation, Segmentation]:
        """The true segments and the predicted ones."""
        return Segmentation.from_labels(self.truth), Segmentation.from_labels(self.prediction)


def match(cases: Sequence[Case], rule: BackgroundRule, by_name: bool = False) -> list[Matched]:
    """The cases under one map: the best one, or with `by_name` the one that equal names give."""
    from scipy.optimize import linear_sum_assignment

    background = None if rule == "class" else next((c.background.casefold() for c in cases if c.background), None)
    classes, truths = _indexed([case.truth for case in cases])
    clusters, predictions = _indexed([case.prediction for case in cases])
    classes += [name for name in clusters if by_name and name not in classes]
    if len(classes) * len(clusters) > _MAX_PAIRS:
        raise InputError(f"{len(classes):,} classes and {len(clusters):,} clusters are too many to match")
    special = classes.index(background) if background in classes else None
    for i, case in enumerate(cases):
        scored = case.truth.labels != NO_LABEL
        if rule == "deleted" and special is not None:
            scored &= truths[i] != special
        truths[i], predictions[i] = truths[i][scored], predictions[i][scored]

    pinned = special if rule == "pinned" else None
    if by_name:
        pairs = {clusters.index(name): index for index, name in enumerate(classes) if name in clusters}
    else:
        cells = np.concatenate(predictions) * len(classes) + np.concatenate(truths)
        overlap = np.bincount(cells, minlength=len(clusters) * len(classes)).reshape(len(clusters), -1)
        idle = [i for i, name in enumerate(clusters) if pinned is not None and name in ("", background)]
        absent = [i for i, name in enumerate(clusters) if name == _ABSENT]
        rows = np.setdiff1d(np.flatnonzero(overlap.any(axis=1)), idle + absent)
        columns = np.setdiff1d(np.flatnonzero(overlap.any(axis=0)), [] if pinned is None else [pinned])
        chosen = linear_sum_assignment(overlap[rows][:, columns], maximize=True)
        pairs = dict(zip(rows[chosen[0]], columns[chosen[1]], strict=True)) | dict.fromkeys(idle, pinned or 0)
    mapped = np.array([pairs.get(i, len(classes) + i) for i in range(len(clusters))])
    found = len(set(clusters) - {"", _ABSENT})
    class_of = {clusters[cluster]: classes[index] for cluster, index in pairs.items()}
    return [
        Matched(truth, mapped[prediction], classes, len(classes) + len(clusters), case.k or found, pinned, class_of)
        for case, truth, prediction in zip(cases, truths, predictions, strict=True)
    ]


def _indexed(many: Sequence[Segmentation]) -> tuple[list[str], list[Ints]]:
    """The labels by name in order of first appearance, and each frame's index among them. No label is ""."""
    places: dict[str, int] = {}
    frames = []
    for one in many:
        special = {NO_LABEL: "", NO_DATA: _ABSENT}
        names = {i: special.get(i, str(one.name(i)).casefold()) for i in dict.fromkeys(one.ids.tolist())}
        indices = {i: places.setdefault(name, len(places)) for i, name in names.items()}
        frames.append(np.repeat([indices[i] for i in one.ids.tolist()], np.diff(one.bounds)))
    return list(places), frames
