"""Similarity by appearance."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.options import Positive, headline
from segkit.core.recording import Series

_SMALLEST_EXPONENT = -60.0  # smaller values would reach float32's subnormal range, where arithmetic is slow


@dataclass(frozen=True)
class Semantic:
    """exp(-(1 - cos) / bandwidth) between two frames' features."""

    bandwidth: Positive = headline(0.64)

    def block(self, series: Series, rows: Ints, cols: Ints) -> Floats:
        block = series.directions[rows] @ series.directions[cols].T
        block -= 1
        block *= 1 / max(self.bandwidth, 1e-30)
        return np.exp(np.clip(block, _SMALLEST_EXPONENT, 0, out=block), out=block)
