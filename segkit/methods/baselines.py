"""Methods that learn nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from segkit.core.arrays import Floats, unit_rows
from segkit.core.contracts import Kernel, Scope
from segkit.core.options import part
from segkit.core.recording import Series
from segkit.kernels.averaging import average, for_k
from segkit.kernels.temporal import Temporal


@dataclass(frozen=True)
class Raw:
    """The features as they are."""

    scope: ClassVar[Scope] = "any"

    def fit(self, many: Sequence[Series], k: int, seed: int) -> Raw:
        return self

    def embed(self, series: Series) -> Floats:
        return series.features


@dataclass(frozen=True)
class Smooth:
    """Unit-length features averaged by the temporal kernel alone."""

    scope: ClassVar[Scope] = "any"
    kernel: Kernel = part("kernel", "temporal", Temporal)

    def fit(self, many: Sequence[Series], k: int, seed: int) -> Smooth:
        return Smooth(for_k(self.kernel, k))

    def embed(self, series: Series) -> Floats:
        return unit_rows(average(self.kernel, series, series.directions))
