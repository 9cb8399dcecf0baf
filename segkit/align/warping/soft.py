"""Soft-DTW (Cuturi and Blondel, 2017), and what follows from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from segkit.align.warping.band import STRIP, Bands, Cells, refuse_oversize
from segkit.align.warping.functions import Centred, SoftDTW, SquaredDistances
from segkit.core.arrays import Ints
from segkit.core.errors import InputError, UsageError

Lengths = Sequence[int] | Tensor | None
_FLOAT32_RESOLVES = 1e-4  # the smallest gamma, as a share of a typical cost, for which float32 costs are exact enough


def soft_dtw(
    x: Any,
    y: Any,
    gamma: float = 0.1,
    *,
    band: Bands = None,
    x_lengths: Lengths = None,
    y_lengths: Lengths = None,
    divergence: bool = False,
) -> Tensor:
    """-gamma log of the sum, over monotonic paths, of exp(-summed squared distance / gamma).

    Args:
        x: (n, d) or (batch, n, d) frames.
        y: (m, d) or (batch, m, d) frames.
        gamma: The smoothing. 0 gives plain DTW.
        band: The frames by which a path may leave the diagonal: one number, or a number or None for each pair.
        x_lengths: The frames of each x. Those past it are padding.
        y_lengths: The same for y.
        divergence: Whether to subtract half of each side's value with itself. Equal series then get 0, and none less.

    Returns:
        A scalar or (batch,) values, with gradients for both x and y.

    >>> x = torch.tensor([[0.0], [1.0]], requires_grad=True)
    >>> soft_dtw(x, torch.tensor([[0.0], [3.0]]), gamma=0).backward()
    >>> x.grad.tolist()
    [[0.0], [-4.0]]
    """
    pairs = _Pairs.of(x, y, gamma, band, x_lengths, y_lengths)
    values = pairs.values()
    if divergence:
        x_with_itself = replace(pairs, y=pairs.x, y_lengths=pairs.x_lengths).values()
        y_with_itself = replace(pairs, x=pairs.y, x_lengths=pairs.y_lengths).values()
        values = (values - (x_with_itself + y_with_itself) / 2).clamp(min=0)
    return pairs.shaped(values)


def soft_dtw_of_cost(
    cost: Tensor, gamma: float = 0.1, *, band: Bands = None, x_lengths: Lengths = None, y_lengths: Lengths = None
) -> Tensor:
    """`soft_dtw` for any (n, m) or (batch, n, m) costs. Its gradient is the expected alignment."""
    _check_gamma(gamma)
    cost = _tensor(cost)
    batch = cost[None] if cost.ndim == 2 else cost
    if batch.ndim != 3 or not batch.numel():
        raise InputError(f"expected non-empty (n, m) or (batch, n, m) costs, got shape {tuple(cost.shape)}")
    count, n, m = batch.shape
    rows, columns = _lengths("x", x_lengths, count, n), _lengths("y", y_lengths, count, m)
    if any(not (one[: rows[pair], : columns[pair]] > -math.inf).all() for pair, one in enumerate(batch)):
        raise InputError("the costs hold NaN or minus infinity")
    cells = Cells.of(rows, columns, band)
    refuse_oversize(n, m, 4 * cells.swept * batch.element_size())
    values = _finite(SoftDTW.apply(batch.to(torch.promote_types(batch.dtype, torch.float32)), float(gamma), cells))
    return values[0] if cost.ndim == 2 else values


def soft_alignment(
    x: Any, y: Any, gamma: float = 0.1, *, band: Bands = None, x_lengths: Lengths = None, y_lengths: Lengths = None
) -> Tensor:
    """The (n, m) or (batch, n, m) probabilities that the path matches frame i of x with frame j of y."""
    with torch.inference_mode(False), torch.enable_grad():
        pairs = _Pairs.of(_tensor(x).detach().clone(), _tensor(y).detach().clone(), gamma, band, x_lengths, y_lengths)
        costs, cells = pairs.costs(packed=False)
        values = _finite(SoftDTW.apply(costs.requires_grad_(), pairs.gamma, cells))
        (alignment,) = torch.autograd.grad(values.sum(), costs)
    return pairs.shaped(alignment)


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
    x_lengths: Ints
    y_lengths: Ints
    gamma: float
    band: Bands
    cost_type: torch.dtype
    is_single: bool

    @classmethod
    def of(cls, x: Any, y: Any, gamma: float, band: Bands, x_lengths: Lengths, y_lengths: Lengths) -> _Pairs:
        _check_gamma(gamma)
        x, y = (side[:, None] if side.ndim == 1 else side for side in (_tensor(x), _tensor(y)))
        _check_shapes(tuple(x.shape), tuple(y.shape))
        is_single, count = x.ndim == y.ndim == 2, len(x) if x.ndim == 3 else len(y) if y.ndim == 3 else 1
        dtype = torch.promote_types(torch.promote_types(x.dtype, y.dtype), torch.float32)
        x, y = (side.to(dtype) if side.ndim == 3 else side.to(dtype).expand(count, -1, -1) for side in (x, y))
        rows, columns = _lengths("x", x_lengths, count, x.shape[1]), _lengths("y", y_lengths, count, y.shape[1])
        middle = int(rows.min()) // 2
        centre = x.detach()[:, middle : middle + 1]  # so that a product of frames cancels no large terms
        x, y = Centred.apply(x, centre, rows), Centred.apply(y, centre, columns)
        typical_cost = (_mean_square("x", x) + _mean_square("y", y)) / 2
        cost_type = torch.float64 if gamma < _FLOAT32_RESOLVES * typical_cost else dtype
        return cls(x, y, rows, columns, float(gamma), band, cost_type, is_single)

    def values(self) -> Tensor:
        costs, cells = self.costs(packed=self.band is not None)
        return _finite(SoftDTW.apply(costs, self.gamma, cells))

    def costs(self, packed: bool) -> tuple[Tensor, Cells]:
        """All squared distances or, `packed`, only the stretch of columns that each strip of rows can use."""
        (count, n, dims), m = self.x.shape, self.y.shape[1]
        cells = Cells.of(self.x_lengths, self.y_lengths, self.band, packed)
        costs_and_slopes = cells.swept * (2 + 3 * dims / STRIP) if packed else 2 * count * n * m
        refuse_oversize(n, m, (costs_and_slopes + 3 * cells.swept) * self.cost_type.itemsize)
        if not packed:
            return SquaredDistances.apply(self.x, self.y, self.cost_type), cells
        windows = np.minimum(cells.offsets[..., None] + np.arange(cells.width), m - 1)
        y_frames = torch.from_numpy((windows + m * np.arange(count)[:, None, None]).ravel()).to(self.y.device)
        y_windows = self.y.reshape(-1, dims).index_select(0, y_frames).view(-1, cells.width, dims)
        x_strips = torch.nn.functional.pad(self.x, (0, 0, 0, cells.strips * STRIP - n)).reshape(-1, STRIP, dims)
        return SquaredDistances.apply(x_strips, y_windows, self.cost_type).view(count, -1, cells.width), cells

    def shaped(self, result: Tensor) -> Tensor:
        return (result[0] if self.is_single else result).to(self.x.dtype)


def _check_gamma(gamma: float) -> None:
    if not (gamma == 0 or 1e-100 < gamma < math.inf):
        raise UsageError(f"gamma must be 0 or a positive number, not {gamma}")


def _check_shapes(x: tuple[int, ...], y: tuple[int, ...]) -> None:
    if not (len(x) in (2, 3) and len(y) in (2, 3) and all(x + y)):
        problem = "each must be a non-empty (frames, dims) or (batch, frames, dims)"
    elif x[-1] != y[-1] or (len(x) == len(y) == 3 and x[0] != y[0]):
        problem = "they must agree in dimensions, and in batch size"
    else:
        return
    raise InputError(f"x has shape {x} and y has {y}; {problem}")


def _tensor(values: Any) -> Tensor:
    tensor = values if isinstance(values, Tensor) else torch.from_numpy(np.array(values))
    return tensor if tensor.is_floating_point() else tensor.double()


def _lengths(name: str, lengths: Lengths, count: int, most: int) -> Ints:
    if lengths is None:
        return np.full(count, most, np.int64)
    found = torch.as_tensor(lengths).cpu().numpy().ravel()
    if len(found) != count or found.dtype.kind not in "iu" or not 1 <= found.min() <= found.max() <= most:
        raise InputError(f"{name}_lengths must be {count} whole numbers from 1 to {most}")
    return found.astype(np.int64)


def _mean_square(name: str, batch: Tensor) -> float:
    """The mean squared length of a frame."""
    values = batch.detach().view(-1)
    total = torch.dot(values, values).item()
    if not math.isfinite(total):
        raise InputError(f"{name} holds NaN or infinite values, or values too large to square")
    return total / (batch.shape[0] * batch.shape[1])


def _finite(values: Tensor) -> Tensor:
    if not all(map(math.isfinite, values.tolist())):
        raise InputError("no path has a finite cost")
    return values
