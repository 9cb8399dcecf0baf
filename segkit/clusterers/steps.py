"""segkit's own model of actions, as clusterers. docs/methods.md describes it; its result does not depend on a seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from segkit.actions.fitting import fit
from segkit.actions.model import ActionModel
from segkit.actions.observing import MOST_ACTIONS
from segkit.actions.settings import Settings
from segkit.core.arrays import Ints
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
    duration: Positive | None = None
    """The rows in a typical segment, if that is known."""

    def fit(
        self, many: Sequence[Series], k: int | None, shortest: Sequence[int] = (), settings: Settings | None = None
    ) -> tuple[ActionModel, list[Segmentation]]:
        """The model, and a Segmentation of each series' rows. `shortest` gives each a minimum length of its own."""
        if k is not None and not 1 <= k <= MOST_ACTIONS:
            raise UsageError(f"k must be from 1 to {MOST_ACTIONS}, not {k}")
        same_dims(many)
        shortest = shortest or [self.min_frames] * len(many)
        detail = 1.0 if k else self.detail
        model, found = fit([series.features for series in many], k, detail, shortest, self.duration, settings)
        if k and len(many) == 1 and found[0].k < k:
            note(f"the recording has room for only {found[0].k} of the {k} actions asked for")
        return model, found


@dataclass(frozen=True)
class Steps(_Segmenter):
    """Actions with durations and returns, told apart by level, energy and shape. It can estimate K."""

    def cluster(self, series: Series, k: int | None, seed: int) -> Ints:
        return self.fit([series], k)[1][0].labels


@dataclass(frozen=True)
class SharedSteps(_Segmenter):
    """`steps` with one set of labels for a whole activity."""

    def cluster_together(self, many: Sequence[Series], k: int | None, seed: int) -> list[Ints]:
        return [found.labels for found in self.fit(many, k)[1]]
