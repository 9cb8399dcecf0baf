"""The alignment methods on Penn Action's joints, and label transfer between golf swings. Needs SEGKIT_DATA."""

import time
from dataclasses import replace

import numpy as np
from common import recordings, scratch_bench, table

from segkit import Series, align
from segkit.align.pairs import embedded, transfer
from segkit.datasets.survey import locate

METRICS = ["phase_accuracy", "phase_accuracy_50", "phase_accuracy_10", "retimed_accuracy", "progress", "tau", "ap5"]

with scratch_bench() as bench:
    runs = {
        method: bench.train({"task": "align", "dataset": "penn", "method": method})
        for method in ("tempo", "lav", "tcc")
    }
scores = {method: run.scores["model"] for method, run in runs.items()} | {
    v: runs["lav"].scores[v] for v in ("clock", "raw")
}
table("Penn Action, mean over actions", ["", *METRICS], [[n, *(s[m] for m in METRICS)] for n, s in scores.items()], 3)


def carried(clips, model=None, weigh=False):
    """The share of frames that are right, with each of the first three clips as the reference."""
    pairs = [(reference, target) for reference in clips[:3] for target in clips if target is not reference]
    found = [
        (transfer(embedded(reference, model), embedded(target, model), weigh=weigh), target.truth)
        for reference, target in pairs
    ]
    return 100 * np.mean([np.mean(np.take(a.names, a.labels) == np.take(b.names, b.labels)) for a, b in found])


rows = []
for title, params in {
    "dinov2-small": {},
    "the same without motion": {"dinov2-small.motion": False},
    "light": {"encoder": "light"},
}.items():
    clips = sorted(
        recordings({"dataset": "folder", "root": locate("golf", None), **params}), key=lambda clip: clip.name
    )
    started = time.perf_counter()
    model = align.fit([clip.series.features for clip in clips])
    rows.append(
        [title, time.perf_counter() - started, carried(clips), carried(clips, weigh=True), carried(clips, model)]
    )
rows.append(
    ["clock", None, carried([replace(c, series=Series.of(np.linspace(0, 1, c.frames))) for c in clips]), None, None]
)
table("Golf, frames right", ["features", "seconds of training", "plain DTW", "no model", "tempo"], rows)
