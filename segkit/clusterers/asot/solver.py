"""ASOT's transport problem, by mirror descent."""

import numpy as np

from segkit.core.arrays import Floats


def solve(cost: Floats, smoothing: float, radius: float, balance: float, entropy: float) -> Floats:
    """The (frames, K) plan after 25 passes, with rows that sum to 1. A pass is O(N K)."""
    frames, k = cost.shape
    reach, here = max(1, int(frames * radius)), np.arange(frames)  # at least 1, or smoothing would silently vanish
    first, last = np.maximum(here - reach, 0), np.minimum(here + reach + 1, frames)
    plan, running, rate = np.full(cost.shape, 1 / cost.size), np.zeros((frames + 1, k)), 0.0
    for _ in range(25):
        others = 1 / frames - plan
        np.cumsum(others, axis=0, out=running[1:])
        gradient = smoothing / radius * (running[last] - running[first] - others) + (1 - smoothing) * cost
        gradient += entropy * np.log(plan + 1e-12) + balance * (np.log(k * plan.sum(axis=0) + 1e-12) + 1)
        rate = rate or 4 / (gradient.max() if gradient.max() > 0 else np.abs(gradient).max() + 1e-12)
        plan = plan * np.exp(-rate * (gradient - gradient.min(axis=1, keepdims=True))) + 1e-300
        plan /= frames * plan.sum(axis=1, keepdims=True)
    return plan * frames
