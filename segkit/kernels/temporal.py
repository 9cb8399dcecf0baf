"""Similarity by distance in time."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.options import Count, headline
from segkit.core.recording import Series


@dataclass(frozen=True)
class Temporal:
    """exp(-d / beta) for frames d apart, halving at half the window.

    The window "auto" is N // `actions`, with K standing in when the dataset gives no number of actions.
    """

    window: Count | Literal["auto"] = headline("auto")
    actions: Count | None = None

    def for_k(self, k: int) -> "Temporal":
        return replace(self, actions=self.actions or k)

    def block(self, series: Series, rows: Ints, cols: Ints) -> Floats:
        apart = np.abs(series.frames[rows, None] - series.frames[cols]).astype(np.float32)
        return np.exp(apart * -self._rate(series))

    def product(self, series: Series, matrix: Floats) -> Floats:
        """The N x N kernel times `matrix`, in O(N)."""
        from segkit.kernels.recurrence import two_sided_sum

        return two_sided_sum(matrix, np.exp(np.diff(series.frames) * -self._rate(series)))

    def _rate(self, series: Series) -> float:
        frames = len(series) * series.stride
        window = max(1, frames // (self.actions or 1)) if self.window == "auto" else self.window
        return 2 * math.log(2) / window
