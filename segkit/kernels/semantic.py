"""Similarity by appearance."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from segkit.core.arrays import Floats, Ints
from segkit.core.options import Positive, headline
from segkit.core.recording import Series

SMALLEST_EXPONENT = -60.0  # smaller values would reach float32's subnormal range, where arithmetic is slow


@dataclass(frozen=True)
class Semantic:
    """exp(-(1 - cos) / bandwidth) between two frames' features."""

    symmetric: ClassVar[bool] = True
    bandwidth: Positive = headline(0.64)

    def block(self, series: Series, rows: Ints, cols: Ints) -> Floats:
        sharpness = 1 / max(self.bandwidth, 1e-30)
        block = (sharpness * series.directions[rows]) @ series.directions[cols].T
        block -= sharpness
        return np.exp(np.clip(block, SMALLEST_EXPONENT, 0, out=block), out=block)
