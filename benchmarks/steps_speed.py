"""`segkit.segment` beside finch-clust, on long recordings, on very many segments, and on the series that CLaP gets."""

import os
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

    rows, rng = [], np.random.default_rng(0)
    for count in (1, 10, 100, 1000, 10_000):
        labels = np.repeat(np.cumsum(rng.integers(1, 6, count)) % 6, rng.integers(40, 160, count))
        features = rng.standard_normal((6, 16), np.float32)[labels]
        features += 0.3 * rng.standard_normal(features.shape, np.float32)
        np.save(folder / "take.npy", features)
        found, truth = segkit.segment(features), segkit.Segmentation.from_labels(labels)
        seconds, megabytes = measure([*SEGKIT, "segment", folder / "take.npy"])
        exact = len(np.intersect1d(found.bounds, truth.bounds)) - 1
        rows.append([count, len(labels), len(found.ids), exact, found.k, seconds, round(megabytes)])
    columns = ["planted", "frames", "found", "ending exactly", "actions", "the command, s", "its peak MB"]
    table("Segments of six actions in 16 channels", columns, rows)

if "SEGKIT_DATA" in os.environ:
    from sources import takes

    series = [take.features for take in takes("tssb")]
    print(f"the tssb series take {best_time(lambda: list(map(segkit.segment, series)), 2):.1f} s in all")
