"""`segkit.segment` beside finch-clust, and on long recordings."""

import warnings
from functools import partial

import numpy as np
from common import SEGKIT, best_time, made_up, measure, scratch, table

import segkit

with warnings.catch_warnings(action="ignore"):
    from finch import FINCH

rows = []
with scratch() as folder:
    for frames in (1000, 10_000, 100_000, 1_000_000):
        features, _ = made_up(frames)
        np.save(folder / "take.npy", features)
        ours = [best_time(partial(segkit.segment, features, k), 3) for k in (8, None)]
        peer = best_time(partial(FINCH, features, req_clust=8, verbose=False), 3) if frames <= 20_000 else None
        seconds, megabytes = measure([*SEGKIT, "segment", folder / "take.npy"])
        rows.append([f"{frames:,} x 64", *ours, peer, seconds, round(megabytes)])
table("Seconds", ["input", "K given", "no K", "finch-clust", "the command", "its peak MB"], rows, 3)
