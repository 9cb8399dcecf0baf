"""`segkit train` beside scikit-learn's spectral clustering, and at scale. --full adds a set of Breakfast's size."""

import sys
from functools import partial

from common import SEGKIT, best_time, made_up, measure, scratch, table, write_set
from sklearn.cluster import SpectralClustering

from segkit.core.arrays import unit_rows
from segkit.experiments.bench import Bench

with scratch() as folder:

    def train(root):
        return measure([*SEGKIT, "train", "--dataset", "folder", "--root", root, "--db", folder / "runs.db"])

    rows = []
    for frames, videos in ((2100, 300), (10_000, 30)):
        peer = SpectralClustering(8, assign_labels="discretize", random_state=0)
        peer_seconds = best_time(partial(peer.fit, unit_rows(made_up(frames)[0]).astype(float)), 3)
        seconds = train(write_set(folder / str(frames), videos, frames))[0] / videos
        rows.append([f"{frames:,} x 64", videos, seconds, peer_seconds, seconds / peer_seconds])
    table("Seconds a video, start-up included", ["input", "videos", "segkit train", "spectral alone", "ratio"], rows, 3)

    rows, bench = [], Bench(folder / "runs.db", jobs=1)
    for frames in (10_000, 100_000):
        root = write_set(folder / f"one-{frames}", 1, frames)
        warm = best_time(partial(bench.train, {"dataset": "folder", "root": root}), 2)
        rows.append([f"{frames:,} x 64", warm, *train(root)])
    table("One video", ["input", "seconds, Python", "seconds, command", "peak MB"], rows)

    if "--full" in sys.argv:
        seconds, megabytes = train(write_set(folder / "full", 1712, 2100, ".txt"))
        table("1,712 text files, 3.6 M frames", ["minutes", "peak MB"], [[seconds / 60, megabytes]])
