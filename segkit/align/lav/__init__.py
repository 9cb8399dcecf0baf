"""LAV, learning by aligning videos in time (Haresh et al., 2021), and TCC (Dwibedi et al., 2019), its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from annotated_types import Ge, Le

from segkit.core.contracts import Scope
from segkit.core.options import Count, NonNegative, Positive, headline
from segkit.core.recording import Series

if TYPE_CHECKING:
    from torch import Tensor

    from segkit.align.models import Model


@dataclass(frozen=True)
class PairTraining:
    """Each of `updates` steps embeds `frames` frames of both recordings of `pairs` random pairs.

    A frame is seen with its neighbours: `context` frames in all, `gap` apart. With a `backbone`, which names a ResNet,
    the paper's encoder is trained from pixels, and the neighbours all come before the frame.
    """

    scope: ClassVar[Scope] = "activity"
    updates: Count = 1000
    pairs: Count = 8
    frames: Annotated[int, Ge(2), Le(1000)] = 20
    context: Count = 7
    gap: Count = 4
    lr: Positive = 1e-3
    backbone: str | None = None
    device: str = "auto"

    def fit(self, many: Sequence[Series], k: int, seed: int) -> Model:
        from segkit.align.checking import checked
        from segkit.align.lav.training import train

        return checked(train(self, many, seed), many)

    def loss(self, embedded: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        """From (2, pairs, frames, 128) embeddings, their (2, pairs, frames) numbers and (2, pairs, 1) lengths."""
        raise NotImplementedError


@dataclass(frozen=True)
class LAV(PairTraining):
    """Soft-DTW between two recordings, plus `alpha` times a regulariser that keeps distant frames of each apart.

    `alpha` does not carry over from one regulariser to another. `margin` is the paper's lambda.
    """

    gamma: NonNegative = headline(0.1)
    regulariser: Literal["contrastive-idm-released", "contrastive-idm-paper", "idm"] = "contrastive-idm-released"
    alpha: NonNegative = 0.5
    sigma: NonNegative = 10.0
    margin: NonNegative = 2.0

    def loss(self, embedded: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        from segkit.align.lav.losses import lav_loss

        return lav_loss(self, embedded, frames, lengths)


@dataclass(frozen=True)
class TCC(PairTraining):
    """Temporal cycle consistency: a frame's soft nearest neighbour in another recording should lead back to it."""

    def loss(self, embedded: Tensor, frames: Tensor, lengths: Tensor) -> Tensor:
        from segkit.align.lav.losses import tcc_loss

        return tcc_loss(embedded, frames / lengths)
