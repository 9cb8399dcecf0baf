"""Soft-DTW beside pysdtw. Needs pysdtw (with --no-deps)."""

from functools import partial

import numpy as np
import pysdtw
import torch
from common import median_time, table

from segkit import align

peer = pysdtw.SoftDTW(gamma=0.1, dist_func=pysdtw.distance.pairwise_l2_squared, use_cuda=False)


def both_ways(loss, x, y):
    torch.autograd.grad(loss(x, y).sum(), (x, y))


def race(length, batches, rng):
    """A row of medians over 15 shapes, whose batch sizes are drawn from `batches`."""
    times = []
    for _ in range(15):
        batch, dims = rng.choice(batches), rng.choice([16, 32, 64, 128])
        shapes = [(batch, round(length * rng.uniform(0.7, 1.3)), dims) for _ in range(2)]
        x, y = (torch.randn(*shape, requires_grad=True) for shape in shapes)
        calls = [partial(both_ways, loss, x, y) for loss in (align.soft_dtw, peer)]
        times.append([1000 * median_time(call, 3 if length > 1000 else 15) for call in calls])
    ours, theirs = np.transpose(times)
    return [length, *np.median([ours, theirs, theirs / ours], axis=1), (theirs / ours).min()]


rng = np.random.default_rng(0)
most_pairs = {20: 256, 60: 64, 250: 16, 2000: 2}
columns = ["frames, about", "segkit, ms", "pysdtw, ms", "times faster", "at least"]
rows = [race(length, range(max(1, most // 8), most + 1), rng) for length, most in most_pairs.items()]
table("Soft-DTW forward and backward, in batches", columns, rows, places=2)
table("The same for single pairs", columns, [race(length, [1], rng) for length in most_pairs], places=2)
