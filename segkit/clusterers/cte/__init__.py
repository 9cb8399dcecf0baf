"""CTE: a continuous temporal embedding (Kukleva et al., 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass

from segkit.core.arrays import Ints
from segkit.core.options import Count, Positive, Share
from segkit.core.recording import Series


@dataclass(frozen=True)
class CTE:
    """Clusters an embedding that predicts relative time; every recording gets all K actions, once, in one order.

    With `background` above 0, a frame that is below that quantile of every cluster's density gets no label.
    The defaults are those for 50Salads, on standardised features.
    """

    width: Count = 30
    lr: Positive = 1e-3
    epochs: Count = 30
    background: Share = 0.0
    standardise: bool = True

    def cluster_together(self, many: Sequence[Series], k: int, seed: int) -> list[Ints]:
        from segkit.clusterers.cte.training import train_and_label

        return train_and_label(self, many, k, seed)
