"""The built-in distances between rows that sum to 1. Each states its gradients too, so TSA trains without torch."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from segkit.core.arrays import Floats

if TYPE_CHECKING:
    from torch import Tensor

_TINY = 1e-12  # keeps logarithms, roots and their gradients finite at zero

Differentiated = tuple[Floats, Floats, Floats]
"""The (batch,) distances, and their (batch, n) gradients by p and by q."""


class Divergence(ABC):
    @abstractmethod
    def with_gradients(self, p: Floats, q: Floats) -> Differentiated:
        """For (batch, n) rows."""

    def __call__(self, p: Tensor, q: Tensor) -> Tensor:
        """The distances, with those gradients, for torch."""
        held = self.with_gradients(p.detach().cpu().numpy(), q.detach().cpu().numpy())
        distances, by_p, by_q = map(p.new_tensor, held)
        return distances + ((p - p.detach()) * by_p + (q - q.detach()) * by_q).sum(-1)


@dataclass(frozen=True)
class KL(Divergence):
    """Kullback-Leibler divergence, sum p log(p / q)."""

    def with_gradients(self, p: Floats, q: Floats) -> Differentiated:
        ratio = (p + _TINY) / (q + _TINY)
        logarithm = np.log(ratio)
        return _row_products(p, logarithm), logarithm + 1, -ratio


@dataclass(frozen=True)
class Hellinger(Divergence):
    """Hellinger distance, sqrt(sum (sqrt p - sqrt q)^2 / 2), from 0 to 1."""

    def with_gradients(self, p: Floats, q: Floats) -> Differentiated:
        root_p, root_q = np.sqrt(p + _TINY), np.sqrt(q + _TINY)
        apart = root_p - root_q
        distances = np.sqrt(_row_products(apart, apart) / 2 + _TINY)
        slopes = apart / (4 * distances[:, None])
        return distances, slopes / root_p, -slopes / root_q


@dataclass(frozen=True)
class CrossEntropy(Divergence):
    """Cross-entropy, -sum p log q, which has no upper bound.

    It is KL plus the anchor's entropy, which cancels in a triplet: the two train alike, up to rounding.
    """

    def with_gradients(self, p: Floats, q: Floats) -> Differentiated:
        surprise = -np.log(q + _TINY)
        return _row_products(p, surprise), surprise, -p / (q + _TINY)


@dataclass(frozen=True)
class JensenShannon(Divergence):
    """Jensen-Shannon divergence, the mean KL to the midpoint, from 0 to log 2."""

    def with_gradients(self, p: Floats, q: Floats) -> Differentiated:
        middle = (p + q) / 2 + _TINY
        by_p, by_q = (np.log((side + _TINY) / middle) / 2 for side in (p, q))
        return _row_products(p, by_p) + _row_products(q, by_q), by_p, by_q


def _row_products(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)
