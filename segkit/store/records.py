"""What goes into the store and comes out of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from segkit.core.segmentation import Segmentation
from segkit.metrics.values import Share

Status = Literal["incomplete", "complete", "partial", "failed", "collapsed"]
"""Incomplete: running, or interrupted. Partial: some recordings failed. Failed: all did.
Collapsed: an alignment model maps all frames to much the same point."""

RECORDED = "recorded"
"""The method of a run that holds another tool's predictions."""

Summary = dict[str, dict[str, float]]
"""Scores by variant and metric. A variant is a clusterer, a learner or, in alignment, `model`, `clock` or `raw`."""


@dataclass(frozen=True)
class Run:
    id: int
    status: Status
    params: dict[str, Any]
    fingerprint: str
    """Identifies the recordings and their contents."""
    versions: dict[str, str]
    root: str | None
    started: str
    seconds: float

    @property
    def task(self) -> str:
        return self.params["task"]

    @property
    def variants(self) -> list[str]:
        """Those that were asked for. The equal split is kept with every segmentation run besides."""
        return (self.params.get("clusterers") or self.params.get("learners") or "model,clock,raw").split(",")


@dataclass
class Outcome:
    """What one run made of one recording."""

    name: str
    error: str | None = None
    traceback: str | None = None
    notes: list[str] = field(default_factory=list)
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)
    truth: Segmentation | None = None
    background: str | None = None
    segmentations: dict[str, Segmentation] = field(default_factory=dict)
    k_asked: dict[str, int | None] = field(default_factory=dict)
    shares: dict[str, dict[str, Share]] = field(default_factory=dict)
    """Alignment scores by variant and metric. They need the embeddings, so the worker computes them."""
    details: dict[str, Any] = field(default_factory=dict)
    """What the report shows of an alignment besides: the recording's `split`, and perhaps an example `path`."""
    model: Any = None
    """An activity's alignment model, on its first recording. It goes to the caller, not into the store."""
