"""ASOT: temporally consistent unbalanced optimal transport (Xu and Gould, 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt, Le

from segkit.core.arrays import Ints
from segkit.core.options import Count, NonNegative, Share
from segkit.core.recording import Series


@dataclass(frozen=True)
class ASOT:
    """Learns an embedding and K prototypes for an activity, with a transport plan as its own pseudo-labels.

    In the paper's symbols `order` is rho, `balance` lambda, `radius` r and `smoothing` alpha. The defaults are those
    for 50Salads mid, on standardised features.
    """

    hidden: Count = 128
    width: Count = 40
    epochs: Count = 30
    order: NonNegative = 0.15
    balance: NonNegative = 0.15
    radius: Annotated[float, Gt(0), Le(1)] = 0.04
    smoothing: Share = 0.3
    final_smoothing: Share = 0.6
    standardise: bool = True

    def cluster_together(self, many: Sequence[Series], k: int, seed: int) -> list[Ints]:
        from segkit.clusterers.asot.training import train_and_label

        return train_and_label(self, many, k, seed)
