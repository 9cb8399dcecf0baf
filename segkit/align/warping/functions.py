"""The autograd functions behind soft-DTW: centring, the costs D, and the recursion over them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from segkit.align.warping import recursion
from segkit.align.warping.band import STRIP, Cells
from segkit.align.warping.hard import best_path
from segkit.core.arrays import Floats, Ints

_CELLS_A_THREAD = 1_000_000


class Centred(torch.autograd.Function):
    """A batch less its `centre`, with zeros past its `lengths`.

    The gradient passes unchanged: distances do not depend on the centre, and no path visits the padding.
    """

    @staticmethod
    def forward(ctx: Any, batch: Tensor, centre: Tensor, lengths: Ints) -> Tensor:
        centred, (_, frames, dims) = (batch - centre).contiguous(), batch.shape
        if lengths.min() < frames:
            padding = torch.from_numpy(np.flatnonzero(np.arange(frames) >= lengths[:, None]))
            centred.view(-1, dims).index_fill_(0, padding.to(batch.device), 0)
        return centred

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None, None]:
        return slope, None, None


class SquaredDistances(torch.autograd.Function):
    """(batch, n, d) and (batch, m, d) -> (batch, n, m), in the given dtype. The input should be centred."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, dtype: torch.dtype) -> Tensor:
        ctx.save_for_backward(x, y)
        x, y = x.to(dtype), y.to(dtype)
        x_squares, y_squares = (torch.linalg.vector_norm(side, dim=2).square_() for side in (x, y))
        return (x_squares[:, :, None] + y_squares[:, None]).baddbmm_(x, y.mT, alpha=-2)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        x, y = ctx.saved_tensors
        slope = slope.to(x.dtype)
        by_x = _pull(x, y, slope) if ctx.needs_input_grad[0] else None
        by_y = _pull(y, x, slope.mT) if ctx.needs_input_grad[1] else None
        return by_x, by_y, None


def _pull(own: Tensor, other: Tensor, slope: Tensor) -> Tensor:
    """For each frame i, the sum over j of 2 slope[i, j] (own[i] - other[j])."""
    return (own * slope.sum(2, keepdim=True)).baddbmm_(slope, other, beta=2, alpha=-2)


class SoftDTW(torch.autograd.Function):
    """(batch, rows, columns) costs -> (batch,) values. The recursion runs on the host, whatever the device."""

    @staticmethod
    def forward(ctx: Any, costs: Tensor, gamma: float, cells: Cells) -> Tensor:
        host, values = costs.detach().cpu().contiguous().numpy(), np.empty(len(costs))
        ctx.cells, ctx.like, ctx.is_hard = cells, (host.shape, host.dtype), gamma == 0
        if ctx.is_hard:
            ctx.paths = [_hard_path(one, cells, pair) for pair, one in enumerate(host)]
            values[:] = [one[path].sum(dtype=float) for one, path in zip(host, ctx.paths, strict=True)]
        else:
            ctx.shares = np.empty((len(host), cells.strips, cells.width + STRIP, 3 * STRIP), host.dtype)
            _in_threads(recursion.forward, cells, host, np.full(len(host), gamma), ctx.shares, values)
        return torch.from_numpy(values.astype(host.dtype)).to(costs.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None, None]:
        alignments, weights = np.zeros(*ctx.like), np.array(slope.cpu().numpy(), float)
        if ctx.is_hard:
            for alignment, path, weight in zip(alignments, ctx.paths, weights, strict=True):
                alignment[path] = weight
        else:
            _in_threads(recursion.backward, ctx.cells, ctx.shares, weights, alignments)
        return torch.from_numpy(alignments).to(slope.device), None, None


def _hard_path(costs: Floats, cells: Cells, pair: int) -> tuple[Ints, Ints]:
    """The places in one pair's stored costs that its cheapest path visits."""
    n, offsets = cells.rows[pair], cells.offsets[pair]

    def block(rows: slice, columns: slice) -> Floats:
        offset = offsets[rows.start // STRIP]
        return costs[rows, columns.start - offset : columns.stop - offset]

    rows, columns = best_path(block, cells.lows[pair, :n], cells.highs[pair, :n]).T
    return rows, columns - offsets[rows // STRIP]


def _in_threads(kernel: Callable[..., None], cells: Cells, *batched: np.ndarray) -> None:
    """Run a kernel over a batch, shared among as many threads as torch uses if there is enough work."""
    arrays = (cells.rows, cells.lows, cells.highs, cells.offsets, *batched)
    threads = min(torch.get_num_threads(), len(cells.rows), cells.swept // _CELLS_A_THREAD)
    if threads < 2:
        kernel(*arrays)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(kernel, *(np.array_split(array, threads) for array in arrays)))
