"""Giving segments that are alike one label."""

import numpy as np

from segkit.clusterers.steps.metric import View
from segkit.clusterers.steps.partition import Blocks
from segkit.core.arrays import Floats, Ints, squared_distances


def merge_cost(sums: Floats, sizes: Ints, other_sums: Floats, other_sizes: Ints) -> Floats:
    """The squared error added when groups of frames share a mean (Ward's criterion)."""
    apart = sums / sizes[..., None] - other_sums / other_sizes[..., None]
    return np.square(apart).sum(axis=-1) * sizes * other_sizes / (sizes + other_sizes)


def wobble(source: View | Blocks, bounds: Ints) -> tuple[Floats, float]:
    """Each segment's sum of rows, and how far an action strays from itself: the median gain of halving one."""
    halves = np.column_stack([bounds[:-1], (bounds[:-1] + bounds[1:]) // 2]).ravel()
    edges, places = np.unique(np.append(halves, bounds[-1]), return_inverse=True)
    running, frames = (
        (source.sums(edges), edges) if isinstance(source, View) else (source.sums[edges], source.edges[edges])
    )
    sums, sizes = np.diff(running[places], axis=0), np.diff(frames[places])
    first = 2 * np.flatnonzero(sizes[::2])
    costs = merge_cost(sums[first], sizes[first], sums[first + 1], sizes[first + 1])
    return sums[::2] + sums[1::2], float(np.median(costs)) if len(costs) else 0.0


def merge(sums: Floats, sizes: Ints, fewest: int, dearest: float = np.inf) -> tuple[Ints, float]:
    """Join the cheapest pair until `fewest` labels are left, or it costs over `dearest`. Also the total cost."""
    sums, sizes, labels, total = sums.copy(), sizes.copy(), np.arange(len(sizes)), 0.0
    if len(labels) <= fewest:
        return labels, total
    costs = squared_distances(sums / sizes[:, None]) / (1 / sizes[:, None] + 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(labels) - fewest):
        kept, gone = divmod(int(costs.argmin()), len(labels))
        if costs[kept, gone] > dearest:
            break
        total += costs[kept, gone]
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        labels[labels == gone] = kept
        costs[gone] = costs[:, gone] = np.inf
        fresh = merge_cost(sums, sizes, sums[kept], sizes[kept])
        costs[kept] = costs[:, kept] = np.where(np.isfinite(costs[kept]), fresh, np.inf)
    return labels, total
