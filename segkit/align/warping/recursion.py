"""The soft-DTW recursion for R and its reverse for E, as loops that vectorise. The package states both.

In place of R, a cell holds the weight exp(-R / gamma), for which min_gamma is a plain sum. A weight is a mantissa and a
whole power of 2, so that adding three takes no logarithm and cannot overflow. Since E follows from the stored shares,
no large totals are ever subtracted, which is what makes other float32 gradients wrong at a small gamma.

A wavefront is one flat array: its mantissas and then, from `_POWERS` on, its powers. Each half starts with the cell in
the row above the strip, so lane r is at r + 1. With constant offsets the compiler need not check for overlaps.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from segkit.align.warping.band import STRIP
from segkit.core.arrays import Floats, Ints
from segkit.core.jit import compiled, inner

_POWERS = STRIP + 1
_UNREACHED = -1e300  # the power of a cell that no path reaches
_NEGLIGIBLE = 1e-25  # mass below this is dropped, before it becomes subnormal and slow
_MANTISSA_BITS, _BIAS = 52, 1023  # of a float64


@compiled
def forward(
    rows: Ints, lows: Ints, highs: Ints, offsets: Ints, costs: Floats, gammas: Floats, shares: Floats, values: Floats
) -> None:
    """Write each pair's soft-DTW into `values`, and fill its `shares`. The first four arguments are `Cells`'."""
    edge, fronts = np.ones((2, highs.max() + STRIP + 1)), np.ones((3, 2 * _POWERS))
    skewed = np.empty((shares.shape[2], STRIP), costs.dtype)
    for pair, n in enumerate(rows):
        to_exponent = -1 / (gammas[pair] * np.log(2.0))
        values[pair] = _sweep_down(
            costs[pair], lows[pair, :n], highs[pair, :n], offsets[pair], to_exponent, shares[pair], edge, fronts, skewed
        )


@compiled
def backward(
    rows: Ints, lows: Ints, highs: Ints, offsets: Ints, shares: Floats, weights: Floats, alignments: Floats
) -> None:
    """Write each pair's E, times its weight, into `alignments`, which must hold zeros."""
    edges, fronts = np.empty((2, highs.max() + STRIP + 1)), np.empty((4, STRIP + 1), shares.dtype)
    for pair, n in enumerate(rows):
        _sweep_up(
            shares[pair], lows[pair, :n], highs[pair, :n], offsets[pair], weights[pair], alignments[pair], edges, fronts
        )


@inner
def _sweep_down(
    costs: Floats, lows: Ints, highs: Ints, offsets: Ints, to_exponent: float,
    shares: Floats, edge: Floats, fronts: Floats, skewed: Floats,
) -> float:  # fmt: skip
    """One pair's R[n-1, m-1]. `edge` holds the mantissas and powers of the row above the strip, from column -1."""
    n, m = len(lows), highs[-1]
    edge[0], edge[1, 0], edge[1, 1:] = 1, 0, _UNREACHED
    for strip in range((n + STRIP - 1) // STRIP):
        top, height = strip * STRIP, min(STRIP, n - strip * STRIP)
        first, steps = lows[top], highs[top + height - 1] - lows[top] + height - 1
        skewed[:steps] = np.inf  # the strip's costs by step and lane, infinite outside the band
        for r in range(height):
            row, lane = costs[top + r, lows[top + r] - offsets[strip] :], skewed[lows[top + r] - first + r :]
            for j in range(highs[top + r] - lows[top + r]):
                lane[j, np.uint64(r)] = row[j]
        fronts[:, _POWERS:] = _UNREACHED
        fronts[2, 0], fronts[2, _POWERS] = edge[0, first], edge[1, first]
        edge[1, first] = _UNREACHED
        for t in range(steps):
            column, now, last, second_last = first + t, fronts[(t + 1) % 3], fronts[t % 3], fronts[(t + 2) % 3]
            last[0], last[_POWERS] = edge[0, column + 1], edge[1, column + 1]
            _advance(now, last, second_last, skewed[t], to_exponent, shares[strip, t])
            if t >= height - 1:
                edge[0, column - height + 2], edge[1, column - height + 2] = now[height], now[_POWERS + height]
    return (edge[1, m] + np.log2(edge[0, m])) / to_exponent if edge[1, m] > _UNREACHED else np.inf


@inner
def _advance(now: Floats, last: Floats, second_last: Floats, costs: Floats, to_exponent: float, shares: Floats) -> None:
    """One wavefront from the two before it: the sum of each cell's predecessors, times exp(-its cost / gamma)."""
    for r in range(STRIP):
        diagonal_power, above_power, left_power = second_last[_POWERS + r], last[_POWERS + r], last[_POWERS + r + 1]
        largest = diagonal_power if diagonal_power > above_power else above_power
        largest = largest if largest > left_power else left_power
        diagonal = second_last[r] * _whole_power(diagonal_power - largest)
        above = last[r] * _whole_power(above_power - largest)
        left = last[r + 1] * _whole_power(left_power - largest)
        total = diagonal + above + left
        shares[r], shares[STRIP + r], shares[2 * STRIP + r] = diagonal / total, above / total, left / total

        exponent = costs[r] * to_exponent
        exponent = exponent if exponent > _UNREACHED else _UNREACHED
        whole = np.rint(exponent)
        bits = _as_bits(total * _fraction_power(exponent - whole))
        now[r + 1] = _as_float((bits & ((1 << _MANTISSA_BITS) - 1)) | (_BIAS << _MANTISSA_BITS))
        power = largest + (whole + np.float64(np.int32(bits >> _MANTISSA_BITS) - np.int32(_BIAS)))
        now[_POWERS + r + 1] = power if power > _UNREACHED else _UNREACHED


@inner
def _sweep_up(
    shares: Floats, lows: Ints, highs: Ints, offsets: Ints, weight: float,
    alignment: Floats, edges: Floats, fronts: Floats,
) -> None:  # fmt: skip
    """One pair's E. Here a wavefront holds mass, and `edges` the mass that crosses a strip's edges, from column -1."""
    n, m, mass = len(lows), highs[-1], fronts[3, 1:]
    edges[:] = 0
    arriving, leaving = edges[0], edges[1]
    arriving[m] = 1
    for strip in range((n - 1) // STRIP, -1, -1):
        top, height = strip * STRIP, min(STRIP, n - strip * STRIP)
        first, block = lows[top], alignment[top:]
        fronts[:] = 0
        end = highs[top + height - 1] + height - 1
        leaving[first : end + 1] = 0
        for t in range(end - first - 1, -1, -1):
            column, now, last, second_last = first + t, fronts[(t + 1) % 3], fronts[t % 3], fronts[(t + 2) % 3]
            if t >= height - 1:
                now[height] += arriving[column - height + 2]
            leaving[column + 2] += now[0]
            live_lanes = 0
            for r in range(STRIP):
                mass[r] = now[r + 1] if now[r + 1] > _NEGLIGIBLE else 0
                live_lanes += mass[r] > 0
            now[:] = 0
            if live_lanes:  # far from the likely paths, there is nothing to send
                share = shares[strip, t]
                for r in range(STRIP):  # to the diagonal
                    second_last[r] += mass[r] * share[r]
                for r in range(STRIP):  # to the cell above
                    last[r] += mass[r] * share[STRIP + r]
                for r in range(STRIP):  # to the left
                    last[r + 1] += mass[r] * share[2 * STRIP + r]
                for r in range(STRIP):
                    if mass[r] > 0:
                        block[np.uint64(r), np.uint64(column - offsets[strip] - r)] = weight * mass[r]
        leaving[first + 1] += fronts[0, 0]
        leaving[first] += fronts[2, 0]
        arriving, leaving = leaving, arriving


@compiled
def _whole_power(whole: float) -> float:
    """2^whole for a whole number up to 0; zero if that is negligible."""
    return _as_float((np.int64(np.int32(whole)) + _BIAS) << _MANTISSA_BITS) if whole > -90 else 0.0


@compiled
def _fraction_power(fraction: float) -> float:
    """2^fraction for one within 1/2 of 0, by Taylor's series, to a relative 1e-14."""
    t = fraction * 0.6931471805599453
    high = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880 + t * (1 / 3628800 + t * (1 / 39916800)))))
    return 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * high)))))


def _bitcast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@intrinsic
def _as_bits(_: Any, value: Any) -> Any:
    return types.int64(types.float64), _bitcast


@intrinsic
def _as_float(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), _bitcast
