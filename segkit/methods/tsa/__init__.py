"""TSA: temporal-semantic aware embeddings (Bueno-Benito, Tura and Dimiccoli, 2023)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from annotated_types import Ge, Le

from segkit.core.contracts import Distance, Embedder, Kernel, Scope
from segkit.core.options import Count, NonNegative, Positive, part
from segkit.core.recording import Series
from segkit.distances.divergences import KL
from segkit.kernels.semantic import Semantic
from segkit.kernels.temporal import Temporal


@dataclass(frozen=True)
class TSA:
    """Features averaged by a learned per-frame mix of kernels, then passed through a small network.

    A triplet loss trains the mix and, with `network="trained"`, the network as well. Training stops early once the
    loss has three times moved by less than `tolerance`. `pca` first reduces the features to that many dimensions.
    """

    scope: ClassVar[Scope] = "recording"
    loss: Distance = part("distance", "kl", KL)
    kernels: tuple[Kernel, ...] = part("kernel", ("temporal", "semantic"), lambda: (Temporal(), Semantic()))
    network: Literal["frozen", "trained"] = "frozen"
    lr: Positive = 0.051
    tolerance: NonNegative = 0.032
    batch: Annotated[int, Ge(3), Le(4096)] = 128
    epochs: Count = 45
    margin: NonNegative = 1.0
    pca: Count | None = None

    def fit(self, many: Sequence[Series], k: int, seed: int) -> Embedder:
        from segkit.methods.tsa.training import train

        (series,) = many
        return train(self, series, k, seed)
