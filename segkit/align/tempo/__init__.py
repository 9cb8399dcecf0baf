"""Tempo, segkit's own alignment model. docs/alignment.md describes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from segkit.core.contracts import Scope
from segkit.core.options import Count
from segkit.core.recording import Series

if TYPE_CHECKING:
    from segkit.align.models import Model


@dataclass(frozen=True)
class Tempo:
    """Learns how far along its action each frame is, from cropped and re-timed recordings.

    Each of `rounds` trains for `updates` steps, and then estimates the training recordings' progress again.
    """

    scope: ClassVar[Scope] = "activity"
    rounds: Count = 5
    updates: Count = 150

    def fit(self, many: Sequence[Series], k: int, seed: int) -> Model:
        from segkit.align.checking import checked
        from segkit.align.tempo.training import train

        return checked(train(self, many, seed), many)
