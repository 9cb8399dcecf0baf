"""The soft-DTW barycenter."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

from segkit.align.warping.soft import soft_dtw
from segkit.core.arrays import Floats
from segkit.core.errors import UsageError
from segkit.core.recording import Series, same_dims


def barycenter(
    series: Sequence[ArrayLike],
    gamma: float = 1.0,
    weights: ArrayLike | None = None,
    *,
    length: int | None = None,
    band: int | None = None,
    iterations: int = 50,
    tolerance: float = 1e-4,
) -> Floats:
    """The (length, d) series x that minimises the sum of weights[i] / len(series[i]) * soft_dtw(x, series[i]).

    Args:
        series: Arrays of (frames, d), of any lengths.
        gamma: Soft-DTW's smoothing.
        weights: One for each series. Default: equal.
        length: Default: their mean length. L-BFGS starts from the mean of the series stretched to it.
        band: As for `soft_dtw`.
        iterations: The most steps of L-BFGS.
        tolerance: It stops when a step gains less than this share of the objective.

    >>> barycenter([[0, 0, 2, 0], [0, 2, 2, 0, 0, 0]], gamma=0.01).round(1).ravel().tolist()  # doctest: +ELLIPSIS
    [..., 2.0, ...]
    """
    many = [Series.of(one, f"series {i}") for i, one in enumerate(series)]
    dims, lengths = same_dims(many), np.array(list(map(len, many)))
    shares = np.ones(len(many)) if weights is None else np.asarray(weights, dtype=float)
    if shares.shape != lengths.shape or not (np.all(shares >= 0) and 0 < shares.sum() < np.inf):
        raise UsageError(f"weights must be {len(many)} numbers from 0, not all of them 0")
    if length is not None and length < 1:
        raise UsageError(f"length must be at least 1, not {length}")
    length = length or round(float(np.average(lengths, weights=shares)))
    start = np.average([_stretched(one.features, length) for one in many], axis=0, weights=shares)
    padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(one.features).double() for one in many], batch_first=True)
    factors = torch.from_numpy(shares / shares.mean() * lengths.mean() / lengths)

    def objective(flat: Floats) -> tuple[float, Floats]:
        x = torch.tensor(flat.reshape(length, dims), requires_grad=True)
        total = (soft_dtw(x, padded, gamma, band=band, y_lengths=lengths.tolist()) * factors).sum()
        return total.item(), torch.autograd.grad(total, x)[0].numpy().ravel()

    options = {"maxiter": iterations, "ftol": tolerance}
    with _threads().limit(limits=1, user_api="blas"):  # or L-BFGS's idle threads spin against torch's
        return minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(length, dims)


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


def _stretched(features: Floats, length: int) -> Floats:
    places = np.linspace(0, len(features) - 1, length)
    return np.column_stack([np.interp(places, np.arange(len(features)), channel) for channel in features.T])
