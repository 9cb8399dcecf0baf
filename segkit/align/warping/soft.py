"""Soft-DTW (Cuturi and Blondel, 2017), and what follows from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from segkit.align.warping.band import STRIP, refuse_oversize
from segkit.align.warping.functions import Layout, SoftDTW, SquaredDistances
from segkit.core.errors import InputError, UsageError

Lengths = Sequence[int] | Tensor | None
_FLOAT32_RESOLVES = 1e-4  # the smallest gamma, as a share of a typical cost, for which float32 costs are exact enough


def soft_dtw(
    x: Any,
    y: Any,
    gamma: float = 0.1,
    *,
    band: int | None = None,
    x_lengths: Lengths = None,
    y_lengths: Lengths = None,
    divergence: bool = False,
) -> Tensor:
    """-gamma log of the sum over monotonic paths of exp(-summed squared distance / gamma); at gamma 0, plain DTW.

    `x` is (n, d) or (batch, n, d) and `y` is (m, d) or (batch, m, d). The result is a scalar or (batch,), and has
    gradients for both. Frames past a pair's lengths are padding. `band` keeps paths that close to the diagonal.
    `divergence` subtracts half of each side's value with itself, which gives 0 for equal series and never less.

    >>> x = torch.tensor([[0.0], [1.0]], requires_grad=True)
    >>> soft_dtw(x, torch.tensor([[0.0], [3.0]]), gamma=0).backward()
    >>> x.grad.tolist()
    [[0.0], [-4.0]]
    """
    pairs = _Pairs.of(x, y, gamma, band, x_lengths, y_lengths)
    values = pairs.values()
    if divergence:
        x_self = replace(pairs, y=pairs.x, y_lengths=pairs.x_lengths)
        y_self = replace(pairs, x=pairs.y, x_lengths=pairs.y_lengths)
        values = (values - (x_self.values() + y_self.values()) / 2).clamp(min=0)
    return pairs.shaped(values)


def soft_dtw_of_cost(
    cost: Tensor, gamma: float = 0.1, *, band: int | None = None, x_lengths: Lengths = None, y_lengths: Lengths = None
) -> Tensor:
    """`soft_dtw` for any (n, m) or (batch, n, m) costs. Its gradient is the expected alignment."""
    _check_gamma(gamma)
    cost = _tensor(cost)
    batch = cost[None] if cost.ndim == 2 else cost
    if batch.ndim != 3 or not batch.numel():
        raise InputError(f"expected non-empty (n, m) or (batch, n, m) costs, got shape {tuple(cost.shape)}")
    count, n, m = batch.shape
    lengths = list(zip(_lengths("x", x_lengths, count, n), _lengths("y", y_lengths, count, m), strict=True))
    if any(not (one[:rows, :cols] > -math.inf).all() for one, (rows, cols) in zip(batch, lengths, strict=True)):
        raise InputError("the costs hold NaN or minus infinity")
    layout = Layout(lengths, band)
    refuse_oversize(n, m, 4 * layout.cells * batch.element_size())
    values = _finite(SoftDTW.apply(batch.to(torch.promote_types(batch.dtype, torch.float32)), float(gamma), layout))
    return values[0] if cost.ndim == 2 else values


def soft_alignment(
    x: Any, y: Any, gamma: float = 0.1, *, band: int | None = None, x_lengths: Lengths = None, y_lengths: Lengths = None
) -> Tensor:
    """The (n, m) or (batch, n, m) probabilities that the path matches frame i of x with frame j of y."""
    with torch.inference_mode(False), torch.enable_grad():
        pairs = _Pairs.of(_tensor(x).detach().clone(), _tensor(y).detach().clone(), gamma, band, x_lengths, y_lengths)
        cost, layout = pairs.costs(packed=False)
        (visits,) = torch.autograd.grad(_finite(SoftDTW.apply(cost.requires_grad_(), pairs.gamma, layout)).sum(), cost)
    return pairs.shaped(visits)


def global_alignment_kernel(x: Any, y: Any, gamma: float = 1.0, *, normalised: bool = False, **layout: Any) -> Tensor:
    """exp(-soft_dtw / gamma). That soon overflows; `normalised` by each side's own, it is within [0, 1]."""
    if gamma == 0:
        raise UsageError("the global alignment kernel needs a gamma above 0")
    return torch.exp(-soft_dtw(x, y, gamma, divergence=normalised, **layout) / gamma)


@dataclass(frozen=True)
class _Pairs:
    """A checked batch, centred, with zeros for padding."""

    x: Tensor
    y: Tensor
    x_lengths: list[int]
    y_lengths: list[int]
    gamma: float
    band: int | None
    cost_type: torch.dtype
    single: bool

    @classmethod
    def of(cls, x: Any, y: Any, gamma: float, band: int | None, x_lengths: Lengths, y_lengths: Lengths) -> "_Pairs":
        _check_gamma(gamma)
        x, y = (side[:, None] if side.ndim == 1 else side for side in (_tensor(x), _tensor(y)))
        shapes = f"x has shape {tuple(x.shape)} and y has {tuple(y.shape)}"
        if not (x.ndim in (2, 3) and y.ndim in (2, 3) and x.numel() and y.numel()):
            raise InputError(f"{shapes}; each must be a non-empty (frames, dims) or (batch, frames, dims)")
        if x.shape[-1] != y.shape[-1] or (x.ndim == y.ndim == 3 and len(x) != len(y)):
            raise InputError(f"{shapes}; they must agree in dimensions, and in batch size")
        single, count = x.ndim == y.ndim == 2, len(x) if x.ndim == 3 else len(y) if y.ndim == 3 else 1
        dtype = torch.promote_types(torch.promote_types(x.dtype, y.dtype), torch.float32)
        x, y = (side.to(dtype).expand(count, -1, -1) for side in (x, y))
        lengths = [_lengths("x", x_lengths, count, x.shape[1]), _lengths("y", y_lengths, count, y.shape[1])]
        centre = x.detach()[:, : min(lengths[0])].mean(1, keepdim=True)
        x, y = (_unpadded(side - centre, own) for side, own in zip((x, y), lengths, strict=True))
        typical = 0.0
        for name, side in (("x", x), ("y", y)):
            typical += torch.linalg.vector_norm(side.detach()).item() ** 2 / (count * side.shape[1])
            if not math.isfinite(typical):
                raise InputError(f"{name} holds NaN or infinite values, or values too large to square")
        cost_type = torch.float64 if gamma < _FLOAT32_RESOLVES * typical else dtype
        return cls(x, y, lengths[0], lengths[1], float(gamma), band, cost_type, single)

    def values(self) -> Tensor:
        cost, layout = self.costs(packed=self.band is not None)
        return _finite(SoftDTW.apply(cost, self.gamma, layout))

    def costs(self, packed: bool) -> tuple[Tensor, Layout]:
        """All squared distances or, `packed`, only the stretch of columns that each strip of rows can use."""
        (count, n, dims), m = self.x.shape, self.y.shape[1]
        layout = Layout(list(zip(self.x_lengths, self.y_lengths, strict=True)), self.band, packed)
        held = layout.cells * (2 + 3 * dims / STRIP) if packed else 2 * count * n * m
        refuse_oversize(n, m, (held + 3 * layout.cells) * self.cost_type.itemsize)
        if not packed:
            return SquaredDistances.apply(self.x, self.y, self.cost_type), layout
        starts = np.array([np.pad(offsets, (0, layout.strips - len(offsets))) for *_, offsets in layout.pairs])
        windows = np.minimum(starts[..., None] + np.arange(layout.width), m - 1) + m * np.arange(count)[:, None, None]
        y = self.y.reshape(-1, dims).index_select(0, torch.from_numpy(windows.ravel()).to(self.y.device))
        x = torch.nn.functional.pad(self.x, (0, 0, 0, layout.strips * STRIP - n))
        cost = SquaredDistances.apply(x.reshape(-1, STRIP, dims), y.view(-1, layout.width, dims), self.cost_type)
        return cost.view(count, -1, layout.width), layout

    def shaped(self, result: Tensor) -> Tensor:
        return (result[0] if self.single else result).to(self.x.dtype)


def _check_gamma(gamma: float) -> None:
    if not (gamma == 0 or 1e-100 < gamma < math.inf):
        raise UsageError(f"gamma must be 0 or a positive number, not {gamma}")


def _tensor(values: Any) -> Tensor:
    tensor = values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
    return tensor if tensor.is_floating_point() else tensor.double()


def _lengths(name: str, lengths: Lengths, count: int, most: int) -> list[int]:
    found = [most] * count if lengths is None else torch.as_tensor(lengths).reshape(-1).tolist()
    if len(found) != count or not all(isinstance(length, int) and 1 <= length <= most for length in found):
        raise InputError(f"{name}_lengths must be {count} whole numbers from 1 to {most}")
    return found


def _unpadded(batch: Tensor, lengths: list[int]) -> Tensor:
    if min(lengths) == batch.shape[1]:
        return batch
    padding = torch.arange(batch.shape[1]) >= torch.tensor(lengths)[:, None]
    return batch.masked_fill(padding[..., None].to(batch.device), 0)


def _finite(values: Tensor) -> Tensor:
    if not values.isfinite().all():
        raise InputError("no path has a finite cost")
    return values
