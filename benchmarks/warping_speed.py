"""DTW and barycenters beside their peers. Needs aeon and tslearn."""

import sys
from functools import partial

import numpy as np
from aeon.distances import dtw_alignment_path
from common import measure, median_time, table
from tslearn.barycenters import softdtw_barycenter

from segkit import align

rng, rows = np.random.default_rng(0), []


def race(work, peer_name, ours, theirs, repeats=5):
    times = [1000 * median_time(call, repeats) for call in (ours, theirs)]
    rows.append([work, times[0], peer_name, times[1], times[1] / times[0]])


for n in (2000, 10_000):
    x, y = rng.standard_normal((2, n, 64))
    race(f"DTW with path, {n:,} x {n:,} x 64", "aeon", partial(align.dtw, x, y), partial(dtw_alignment_path, x.T, y.T))
many = np.sin(np.linspace(0, 9, 150) + rng.normal(0, 0.6, (20, 1)))[..., None] + rng.normal(0, 0.1, (20, 150, 1))
race("barycenter, 20 x 150", "tslearn", partial(align.barycenter, many), partial(softdtw_barycenter, many))
table("Milliseconds", ["work", "segkit", "peer", "its time", "times faster"], rows)

centres = {"segkit": align.barycenter(many), "tslearn": softdtw_barycenter(many)}
table(
    "The barycenters' objective", list(centres), [[align.soft_dtw(c, many, 1.0).sum().item() for c in centres.values()]]
)
script = "import numpy as np; from segkit import align; align.dtw(*np.random.default_rng(0).random((2, 50_000, 64)))"
table("DTW with path, 50,000 x 50,000 x 64", ["seconds", "peak MB"], [measure([sys.executable, "-c", script])])
