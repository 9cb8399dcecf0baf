"""The alignment methods on Penn Action's joints, and label transfer between golf swings. Needs SEGKIT_DATA."""

import time
import warnings

import numpy as np
from common import scratch_bench, table, videos

from segkit import align

METRICS = ["phase_accuracy", "phase_accuracy_50", "phase_accuracy_10", "retimed_accuracy", "progress", "tau", "ap5"]
warnings.simplefilter("ignore")


def events(found, names):
    """The frame at which each of those phases starts; NaN if it is not there."""
    starts = {segment.label: segment.start for segment in reversed(found.segments)}
    return np.array([starts.get(name, np.nan) for name in names])


def carried(references, clips, model=None):
    """Events and frames that are right, pairs that are refused, and the correlation of backswing durations."""
    names, hits, frames, refused, backswings = [s.label for s in clips[0].truth.segments[1:]], [], [], [], []
    for reference in references:
        targets = [clip for clip in clips if clip is not reference]
        for target, found in zip(
            targets, align.transfer(reference, reference.truth, targets, model=model), strict=True
        ):
            ours, true = events(found, names), events(target.truth, names)
            hits.append(np.abs(ours - true) <= max(1, round((true[5] - true[0]) / 30)))  # GolfDB's tolerance
            frames.append(
                np.mean(np.take(found.names, found.labels) == np.take(target.truth.names, target.truth.labels))
            )
            refused.append(found.classes == {"unknown"})
            backswings += [(ours[3] - ours[0], true[3] - true[0])] * bool(np.isfinite(ours[3] - ours[0]))
    shares = (100 * float(np.mean(one)) for one in (hits, frames, refused))
    return [*shares, f"{np.corrcoef(np.transpose(backswings))[0, 1]:.2f}"]


rows = []
for encoder in ("dinov2-small", "light"):
    clips, started = videos("golf", encoder), time.perf_counter()
    model = align.fit([clip.series.features for clip in clips])
    print(f"Tempo trained on {encoder} in {time.perf_counter() - started:.0f} s.")
    for title, used in (("no model", None), ("tempo", model)):
        rows.append([encoder, title, *carried(clips[:3], clips, used), carried(clips[3:], clips, used)[0]])
    unseen = align.fit([clip.series.features for clip in clips[:7]])
    rows.append([encoder, "tempo, on unseen clips", *carried(clips[:3], clips[7:], unseen), None])
    rows.append([encoder, "no model, on those", *carried(clips[:3], clips[7:]), None])
columns = ["encoder", "model", "events", "frames", "refused", "backswing r", "events, other references"]
table("Golf, from each of the first three clips", columns, rows)

with scratch_bench() as bench:
    runs = {name: bench.train({"task": "align", "dataset": "penn", "method": name}) for name in ("tempo", "lav", "tcc")}
scores = {name: run.scores["model"] for name, run in runs.items()} | {
    v: runs["lav"].scores[v] for v in ("clock", "raw")
}
table("Penn Action, mean over actions", ["", *METRICS], [[n, *(s[m] for m in METRICS)] for n, s in scores.items()], 3)
