"""The soft-DTW recursion and its reverse, as loops that vectorise.

A cell holds the summed weight 2^(-cost) of all paths to it as a mantissa and a whole exponent. Adding three such
numbers takes no logarithm and cannot overflow, and a cell needs one polynomial. Each cell keeps the shares of its three
predecessors, and the reverse pass sends mass back through those, so no large totals are ever subtracted.

A strip of rows advances as a wavefront: at step t, lane r is at row r and column t - r. A wavefront holds its mantissas
and then its exponents, each led by those of the row above the strip. Arrays are flat and offsets constant, since the
compiler would otherwise check at every step that a dozen slices do not overlap.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from segkit.align.warping.band import STRIP
from segkit.core.arrays import Floats, Ints
from segkit.core.jit import compiled, inner

_POWERS = STRIP + 1
_NOTHING = -1e300  # the exponent of a cell that no path reaches
_NEGLIGIBLE = 1e-25  # mass below this is dropped, before it becomes subnormal and slow


@intrinsic
def _as_bits(_: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda c, builder, s, args: builder.bitcast(
        args[0], c.get_value_type(s.return_type)
    )


@intrinsic
def _as_float(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda c, builder, s, args: builder.bitcast(
        args[0], c.get_value_type(s.return_type)
    )


@compiled
def _power(whole: float) -> float:
    """2^whole for a whole number up to 0; zero if that is negligible."""
    return _as_float((np.int64(np.int32(whole)) + 1023) << 52) if whole > -90 else 0.0


@compiled
def _fraction_power(f: float) -> float:
    """2^f for |f| <= 1/2, by Taylor's series, to a relative 1e-14."""
    t = f * 0.6931471805599453
    high = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880 + t * (1 / 3628800 + t * (1 / 39916800)))))
    return 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * high)))))


@inner
def _step(now: Floats, before: Floats, earlier: Floats, exponents: Floats, shares: Floats) -> None:
    """One wavefront from the two before it."""
    for r in range(STRIP):
        diagonal, up, left = earlier[_POWERS + r], before[_POWERS + r], before[_POWERS + r + 1]
        top = diagonal if diagonal > up else up
        top = top if top > left else left
        a, b, c = earlier[r] * _power(diagonal - top), before[r] * _power(up - top), before[r + 1] * _power(left - top)
        total = a + b + c
        shares[r], shares[STRIP + r], shares[2 * STRIP + r] = a / total, b / total, c / total
        whole = np.rint(exponents[r])
        bits = _as_bits(total * _fraction_power(exponents[r] - whole))
        now[r + 1] = _as_float((bits & ((1 << 52) - 1)) | (1023 << 52))
        raised = top + (whole + np.float64(np.int32(bits >> 52) - np.int32(1023)))
        now[_POWERS + r + 1] = raised if raised > _NOTHING else _NOTHING


@compiled
def forward(cost: Floats, lows: Ints, highs: Ints, offsets: Ints, gamma: float, shares: Floats) -> float:
    """Soft-DTW of one pair. Column j of a row is `cost[row, j - offsets[its strip]]`. Fills `shares`."""
    edge, state = np.ones((2, highs[-1] + STRIP + 1)), np.ones((3, 2 * _POWERS))
    return _forward(cost, lows, highs, offsets, -1 / (gamma * np.log(2.0)), shares, edge, state, np.empty(STRIP))


@inner
def _forward(
    cost: Floats, lows: Ints, highs: Ints, offsets: Ints, scale: float,
    shares: Floats, edge: Floats, state: Floats, exponents: Floats,
) -> float:  # fmt: skip
    n, m = len(lows), highs[-1]
    edge[1, 1:] = _NOTHING  # the row above the strip, shifted by one column
    edge[1, 0] = 0
    for strip in range((n + STRIP - 1) // STRIP):
        top, height = strip * STRIP, min(STRIP, n - strip * STRIP)
        first, block, low, high = lows[top], cost[top:], lows[top:], highs[top:]
        state[:, _POWERS:] = _NOTHING
        state[2, 0], state[2, _POWERS] = edge[0, first], edge[1, first]
        edge[1, first] = _NOTHING
        start = stop = 0  # the lanes that are inside the band
        for t in range(high[height - 1] - first + height - 1):
            column, now, before, earlier = first + t, state[(t + 1) % 3], state[t % 3], state[(t + 2) % 3]
            while stop < height and column - stop >= low[stop]:
                stop += 1
            while start < stop and column - start >= high[start]:
                start += 1
            if stop - start < STRIP:
                exponents[:] = _NOTHING
            for r in range(start, stop):
                exponent = block[np.uint64(r), np.uint64(column - offsets[strip] - r)] * scale
                exponents[np.uint64(r)] = exponent if exponent > _NOTHING else _NOTHING
            before[0], before[_POWERS] = edge[0, column + 1], edge[1, column + 1]
            _step(now, before, earlier, exponents, shares[strip, t])
            if t >= height - 1:
                edge[0, column - height + 2], edge[1, column - height + 2] = now[height], now[_POWERS + height]
    return (edge[1, m] + np.log2(edge[0, m])) / scale if edge[1, m] > _NOTHING else np.inf


@compiled
def backward(shares: Floats, lows: Ints, highs: Ints, offsets: Ints, weight: float, visits: Floats) -> None:
    """Write `weight` times the probability that the path visits each cell into `visits`, laid out as the cost."""
    edges, waves = np.zeros((2, highs[-1] + STRIP + 1)), np.empty((4, STRIP + 1), shares.dtype)
    _backward(shares, lows, highs, offsets, weight, visits, edges, waves)


@inner
def _backward(
    shares: Floats, lows: Ints, highs: Ints, offsets: Ints, weight: float, visits: Floats, edges: Floats, waves: Floats
) -> None:
    n, m, mass = len(lows), highs[-1], waves[3, 1:]
    arriving, leaving = edges[0], edges[1]  # mass that crosses a strip's lower and upper edge, shifted by one column
    arriving[m] = 1
    for strip in range((n - 1) // STRIP, -1, -1):
        top, height = strip * STRIP, min(STRIP, n - strip * STRIP)
        first, block = lows[top], visits[top:]
        waves[:] = 0
        last = highs[top + height - 1] + height - 1
        leaving[first : last + 1] = 0
        for t in range(last - first - 1, -1, -1):
            column, now, before, earlier = first + t, waves[(t + 1) % 3], waves[t % 3], waves[(t + 2) % 3]
            if t >= height - 1:
                now[height] += arriving[column - height + 2]
            leaving[column + 2] += now[0]
            live = 0
            for r in range(STRIP):
                mass[r] = now[r + 1] if now[r + 1] > _NEGLIGIBLE else 0
                live += mass[r] > 0
            now[:] = 0
            if live:  # far from the likely paths, there is nothing to send
                share = shares[strip, t]
                for r in range(STRIP):
                    earlier[r] += mass[r] * share[r]
                for r in range(STRIP):
                    before[r] += mass[r] * share[STRIP + r]
                for r in range(STRIP):
                    before[r + 1] += mass[r] * share[2 * STRIP + r]
                for r in range(STRIP):
                    if mass[r] > 0:
                        block[np.uint64(r), np.uint64(column - offsets[strip] - r)] = weight * mass[r]
        leaving[first + 1] += waves[0, 0]
        leaving[first] += waves[2, 0]
        arriving, leaving = leaving, arriving
