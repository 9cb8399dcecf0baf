"""The built-in distances. Each takes (batch, n) rows that sum to 1 and returns (batch,)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor

_TINY = 1e-12  # keeps logarithms, roots and their gradients finite at zero


def _log(p: "Tensor") -> "Tensor":
    return (p + _TINY).log()


@dataclass(frozen=True)
class KL:
    """Kullback-Leibler divergence, sum p log(p / q)."""

    def __call__(self, p: "Tensor", q: "Tensor") -> "Tensor":
        return (p * (_log(p) - _log(q))).sum(-1)


@dataclass(frozen=True)
class Hellinger:
    """Hellinger distance, sqrt(sum (sqrt p - sqrt q)^2 / 2), from 0 to 1."""

    def __call__(self, p: "Tensor", q: "Tensor") -> "Tensor":
        return (((p + _TINY).sqrt() - (q + _TINY).sqrt()).square().sum(-1) / 2 + _TINY).sqrt()


@dataclass(frozen=True)
class CrossEntropy:
    """Cross-entropy, -sum p log q, which has no upper bound.

    It is KL plus the anchor's entropy, which cancels in a triplet: the two train alike, up to rounding.
    """

    def __call__(self, p: "Tensor", q: "Tensor") -> "Tensor":
        return -(p * _log(q)).sum(-1)


@dataclass(frozen=True)
class JensenShannon:
    """Jensen-Shannon divergence, the mean KL to the midpoint, from 0 to log 2."""

    def __call__(self, p: "Tensor", q: "Tensor") -> "Tensor":
        middle = (p + q) / 2
        return (KL()(p, middle) + KL()(q, middle)) / 2
