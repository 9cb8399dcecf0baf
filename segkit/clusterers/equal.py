"""The baseline that ignores the features."""

from dataclasses import dataclass

import numpy as np

from segkit.core.arrays import Ints
from segkit.core.recording import Series


@dataclass(frozen=True)
class Equal:
    """K parts of equal length."""

    def cluster(self, series: Series, k: int, seed: int) -> Ints:
        return np.arange(len(series)) * min(k, len(series)) // len(series)
