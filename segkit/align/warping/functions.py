"""The two autograd functions behind soft-DTW: squared distances, and the recursion over a cost matrix."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from segkit.align.warping import recursion
from segkit.align.warping.band import STRIP, columns
from segkit.align.warping.hard import best_path
from segkit.core.arrays import Floats, Ints

_CELLS_A_THREAD = 1_000_000


@dataclass(frozen=True)
class Layout:
    """The cells of each pair in a batch. If `packed`, each strip of a cost matrix starts at its first usable column."""

    lengths: Sequence[tuple[int, int]]
    band: int | None
    packed: bool = False

    @cached_property
    def pairs(self) -> list[tuple[Ints, Ints, Ints]]:
        """For each pair: each row's first column, the one after its last, and each strip's offset."""
        made = {}
        for n, m in set(self.lengths):
            lows, highs = columns(n, m, self.band)
            made[n, m] = lows, highs, lows[::STRIP] * self.packed
        return [made[lengths] for lengths in self.lengths]

    @cached_property
    def strips(self) -> int:
        return -(-max(n for n, _ in self.lengths) // STRIP)

    @cached_property
    def width(self) -> int:
        """The most columns that a strip spans."""
        distinct = dict(zip(self.lengths, self.pairs, strict=True)).values()
        return max(
            int((np.append(highs[STRIP - 1 : -1 : STRIP], highs[-1]) - lows[::STRIP]).max())
            for lows, highs, _ in distinct
        )

    @property
    def cells(self) -> int:
        return len(self.lengths) * self.strips * STRIP * (self.width + STRIP)


class SquaredDistances(torch.autograd.Function):
    """(batch, n, d) and (batch, m, d) -> (batch, n, m), in the given dtype. The input should be centred."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, dtype: torch.dtype) -> Tensor:
        ctx.save_for_backward(x, y)
        x, y = x.to(dtype), y.to(dtype)
        squares = (
            torch.linalg.vector_norm(x, dim=2).square()[:, :, None]
            + torch.linalg.vector_norm(y, dim=2).square()[:, None]
        )
        return squares.baddbmm_(x, y.mT, alpha=-2)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        x, y = ctx.saved_tensors
        slope = slope.to(x.dtype)
        sides = zip((x, y), (y, x), (slope, slope.mT), ctx.needs_input_grad, strict=False)
        slopes = [
            (a * s.sum(2, keepdim=True)).baddbmm_(s, b, beta=2, alpha=-2) if need else None for a, b, s, need in sides
        ]
        return *slopes, None


class SoftDTW(torch.autograd.Function):
    """(batch, rows, columns) costs -> (batch,) values. The recursion runs on the host, whatever the device."""

    @staticmethod
    def forward(ctx: Any, cost: Tensor, gamma: float, layout: Layout) -> Tensor:
        host = cost.detach().cpu().contiguous().numpy()
        ctx.layout, ctx.like, ctx.hard = layout, (host.shape, host.dtype), gamma == 0
        if ctx.hard:
            ctx.paths = [_hard_path(one, *pair) for one, pair in zip(host, layout.pairs, strict=True)]
            values = [one[path].sum(dtype=float) for one, path in zip(host, ctx.paths, strict=True)]
        else:
            ctx.shares = shares = np.empty((len(host), layout.strips, layout.width + STRIP, 3 * STRIP), host.dtype)
            values = _each(layout, lambda b: recursion.forward(host[b], *layout.pairs[b], gamma, shares[b]))
        return torch.tensor(values, dtype=cost.dtype, device=cost.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None, None]:
        visits, weights, layout = np.zeros(*ctx.like), slope.tolist(), ctx.layout
        pairs: list[tuple[Ints, Ints, Ints]] = layout.pairs
        if ctx.hard:
            for one, path, weight in zip(visits, ctx.paths, weights, strict=True):
                one[path] = weight
        else:
            _each(layout, lambda b: recursion.backward(ctx.shares[b], *pairs[b], weights[b], visits[b]))
        return torch.from_numpy(visits).to(slope.device), None, None


def _hard_path(cost: Floats, lows: Ints, highs: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    def block(rows: slice, cols: slice) -> Floats:
        offset = offsets[rows.start // STRIP]
        return cost[rows, cols.start - offset : cols.stop - offset]

    rows, cols = best_path(block, lows, highs).T
    return rows, cols - offsets[rows // STRIP]


def _each(layout: Layout, work: Callable[[int], Any]) -> list[Any]:
    """`work` for each pair, on as many threads as torch uses, if there is enough of it."""
    count = len(layout.lengths)
    threads = min(torch.get_num_threads(), count, layout.cells // _CELLS_A_THREAD)
    if threads < 2:
        return list(map(work, range(count)))
    with ThreadPoolExecutor(threads) as pool:
        parts = pool.map(lambda part: list(map(work, part)), np.array_split(np.arange(count), threads))
        return [result for part in parts for result in part]
