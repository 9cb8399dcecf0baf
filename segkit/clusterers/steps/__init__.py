"""segkit's own segmenter. docs/methods.md describes it; its result does not depend on a seed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from segkit.clusterers.steps.counting import MOST_SEGMENTS, Counts, count
from segkit.clusterers.steps.metric import View, standardised
from segkit.clusterers.steps.single import split
from segkit.clusterers.steps.together import count_together, split_together
from segkit.core.arrays import Ints, renumber
from segkit.core.errors import UsageError
from segkit.core.notes import note
from segkit.core.options import Count, Positive
from segkit.core.recording import Series, same_dims
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True)
class _Segmenter:
    estimates_k: ClassVar[bool] = True
    detail: Positive = 1.0
    """Multiplies an estimated K."""
    min_frames: Count = 1

    def segment(self, many: Sequence[Series], k: int | None, shortest: Sequence[int] = ()) -> list[Segmentation]:
        """One Segmentation of its rows for each series, with labels numbered by first appearance.

        `shortest` gives each series a minimum length of its own.
        """
        shortest = shortest or [self.min_frames] * len(many)
        if k is not None and not 1 <= k <= MOST_SEGMENTS:
            raise UsageError(f"k must be from 1 to {MOST_SEGMENTS}, not {k}")
        views, counts = _counted(many)
        wanted = k or round(min(max(1, self.detail * _actions(views, counts)), MOST_SEGMENTS))
        if len(many) == 1 or wanted == 1:
            found = [split(view, wanted, one, least) for view, one, least in zip(views, counts, shortest, strict=True)]
        else:
            found = split_together(views, wanted, counts, shortest)
        ids = renumber(np.concatenate([one.ids for one in found]))
        if k and len(many) == 1 and ids.max() + 1 < k:
            note(f"the recording has room for only {ids.max() + 1} of the {k} actions asked for")
        parts = np.split(ids, np.cumsum([len(one.ids) for one in found])[:-1])
        return [replace(one, ids=part) for one, part in zip(found, parts, strict=True)]


@dataclass(frozen=True)
class Steps(_Segmenter):
    """Exact change points under a learned metric; an action may return. It can estimate K."""

    def cluster(self, series: Series, k: int | None, seed: int) -> Ints:
        return self.segment([series], k)[0].labels


@dataclass(frozen=True)
class SharedSteps(_Segmenter):
    """`steps` with one set of labels for a whole activity."""

    def cluster_together(self, many: Sequence[Series], k: int | None, seed: int) -> list[Ints]:
        return [found.labels for found in self.segment(many, k)]


def estimate_k(many: Sequence[Series]) -> int:
    """The number of different actions in the recordings."""
    return _actions(*_counted(many))


def _counted(many: Sequence[Series]) -> tuple[list[View], list[Counts]]:
    same_dims(many)
    views = standardised([series.features for series in many])
    return views, [count(view) for view in views]


def _actions(views: Sequence[View], counts: Sequence[Counts]) -> int:
    return counts[0].actions if len(views) == 1 else count_together(views, counts)
