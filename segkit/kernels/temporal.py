"""Similarity by distance in time."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.options import Count, headline
from segkit.core.recording import Series
from segkit.kernels.semantic import SMALLEST_EXPONENT

_RUN = 128


@dataclass(frozen=True)
class Temporal:
    """exp(-d / beta) for frames d apart, halving at half the window.

    The window "auto" is N // `actions`, with K standing in when the dataset gives no number of actions.
    """

    window: Count | Literal["auto"] = headline("auto")
    actions: Count | None = None

    def for_k(self, k: int) -> Temporal:
        return replace(self, actions=self.actions or k)

    def block(self, series: Series, rows: Ints, cols: Ints) -> Floats:
        first = series.frames[cols].min()  # so that single precision holds the differences
        apart = (series.frames[rows, None] - first).astype(np.float32) - (series.frames[cols] - first).astype(
            np.float32
        )
        return np.exp(np.maximum(np.abs(apart) * -self._rate(series), SMALLEST_EXPONENT))

    def product(self, series: Series, matrix: Floats) -> Floats:
        """The N x N kernel times `matrix`, in O(N).

        Each run of frames is multiplied by its own block. All frames to one side of it act as one, at its edge.
        """
        rate, result = self._rate(series), np.empty_like(matrix)
        runs = [np.arange(start, min(start + _RUN, len(series))) for start in range(0, len(series), _RUN)]
        for run in runs:
            result[run] = self.block(series, run, run) @ matrix[run]
        for order, times in ((runs, series.frames), (runs[::-1], -series.frames)):
            carried, edge = np.zeros(matrix.shape[1]), times.min()
            for run in order:
                result[run] += np.exp(rate * (edge - times[run]))[:, None] * carried
                farthest = times[run].max()
                carried = (
                    np.exp(rate * (edge - farthest)) * carried + np.exp(rate * (times[run] - farthest)) @ matrix[run]
                )
                edge = farthest
        return result

    def _rate(self, series: Series) -> float:
        frames = len(series) * series.stride
        window = max(1, frames // (self.actions or 1)) if self.window == "auto" else self.window
        return 2 * math.log(2) / window
