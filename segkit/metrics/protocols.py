"""Named protocols: where clusters are matched, which formula each score uses, and how background counts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from segkit.core.errors import unknown
from segkit.metrics import frames, sampled, segments
from segkit.metrics.matching import BackgroundRule, Case, Matched, match
from segkit.metrics.values import Share, Values

BY_NAME, BY_MATCHING = "mstcn", "tsa"
"""The usual protocols for predictions that carry the true names, and for clusters."""

Metric = Callable[[Sequence[Matched]], list[Share]]


def _each_once(metric: Metric, by_frames: bool = False) -> Metric:
    """The metric with each matched group weighing 1, or its frames, instead of all counts being pooled."""

    def reweighted(scope: Sequence[Matched]) -> list[Share]:
        shares = metric(scope)
        total, wanted = sum(weight for _, weight in shares), sum(len(one.truth) for one in scope) if by_frames else 1
        return [(value, weight * wanted / total if total else 0) for value, weight in shares]

    return reweighted


_SEGMENTAL: dict[str, Metric] = {
    "edit": segments.edit,
    **{f"f1@{level}": partial(segments.overlap_f1, threshold=level / 100) for level in (10, 25, 50)},
    "boundary_f1": segments.boundary_f1,
    "boundary_f1@30": partial(segments.boundary_f1, frames=30),
}


@dataclass(frozen=True)
class Protocol:
    scope: Literal["video", "activity", "names"]
    """What one matching covers. Under "names", named predictions are taken as they are and clusters match by video."""
    background: BackgroundRule
    metrics: Mapping[str, Metric]
    revision: int = 1
    """It goes up when a formula changes, so that stored scores are computed again."""

    @property
    def matching(self) -> str:
        """How labels are compared, in words."""
        return "labels compared by name" if self.scope == "names" else f"clusters matched with classes per {self.scope}"

    def matched(self, cases: Sequence[Case]) -> Iterator[dict[int, Matched]]:
        """Each group of cases that share a matching, by their places in the order given."""
        by_name = self.scope == "names" and all(case.prediction.names is not None for case in cases)
        groups: dict[object, list[int]] = defaultdict(list)
        for i, case in enumerate(cases):
            groups[None if by_name else case.activity if self.scope == "activity" else i].append(i)
        for group in groups.values():
            yield dict(zip(group, match([cases[i] for i in group], self.background, by_name), strict=True))

    def score(self, cases: Sequence[Case]) -> dict[str, Values]:
        """Every metric, with one value for each case in the order given."""
        metrics = {**self.metrics, **{name: m for name, m in _SEGMENTAL.items() if name not in self.metrics}}
        shares: dict[str, list[Share]] = {name: [(0, 0)] * len(cases) for name in metrics}
        for group in self.matched(cases):
            scope = {i: one for i, one in group.items() if len(one.truth)}  # deleting background may leave nothing
            for name, metric in metrics.items() if scope else ():
                for i, share in zip(scope, metric(list(scope.values())), strict=True):
                    shares[name][i] = share
        return {name: Values.of(found) for name, found in shares.items()}


_PER_VIDEO = {"mof": _each_once(frames.mof), "iou": _each_once(frames.iou), "f1": _each_once(frames.macro_f1)}
_TSA_EDITS = {"edit": segments.frame_edit, "segment_edit": segments.edit}
_ASOT_FULL = {"iou": _each_once(frames.iou, by_frames=True), "f1": _each_once(sampled.majority_f1, by_frames=True)}

PROTOCOLS = {
    "tsa": Protocol("video", "class", {**_PER_VIDEO, "iou": _each_once(frames.iou_by_size), **_TSA_EDITS}),
    "twfinch": Protocol("video", "class", {**_PER_VIDEO, "iou": _each_once(frames.iou_by_k)}),
    "cte": Protocol("activity", "pinned", {"mof": frames.mof, "iou": frames.iou, "f1": _each_once(sampled.soft_f1)}, 2),
    "asot": Protocol("activity", "deleted", {"mof": frames.mof, **_ASOT_FULL}, 2),
    "asot-video": Protocol("video", "deleted", {**_PER_VIDEO, "f1": _each_once(sampled.majority_f1)}, 2),
    "mstcn": Protocol("names", "class", {"mof": frames.mof, "iou": frames.iou, "f1": _SEGMENTAL["f1@50"]}),
}


def protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    return PROTOCOLS[name]
