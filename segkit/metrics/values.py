"""A score as its share from each recording, so that runs can be compared recording by recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from segkit.core.arrays import Floats

Share = tuple[float, float]
"""One recording's value and weight. Every score, pooled ones too, is the weighted mean of such values."""


@dataclass(frozen=True)
class Values:
    values: Floats
    weights: Floats

    @classmethod
    def of(cls, shares: Iterable[Share]) -> Values:
        values, weights = np.array(list(shares), dtype=float).reshape(-1, 2).T
        return cls(values, weights)

    @property
    def mean(self) -> float | None:
        """None if nothing has weight, or a value is missing."""
        total = self.weights.sum()
        return float(self.values @ self.weights / total) if total > 0 and np.isfinite(self.values).all() else None


def percent(part: SupportsFloat, whole: SupportsFloat) -> Share:
    """The share of a recording in the pooled ratio sum(part) / sum(whole)."""
    return (100 * float(part) / float(whole) if whole else 0.0, float(whole))
