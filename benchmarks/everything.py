"""Every command and public function on a small input and one ten times as large, in a new process each.

A function's row gives its time on a second call, so without imports; the peak memory is that of the whole process.
Peers run where they are installed: finch-clust, tslearn.
"""

import os
import sys

import numpy as np
from common import SEGKIT, film, made_up, measure, scratch, table, write_set

FUNCTIONS = {  # x and y have 1,000 or 10,000 frames; a and b a third as many; many has 4 or 40 series of 150
    "segment(x, 8)": ("segkit.segment(x, 8)", "from finch import FINCH; FINCH(x, req_clust=8, verbose=False)"),
    "segment(x)": ("segkit.segment(x)", None),
    "segment_together(many)": ("segkit.segment_together(many)", None),
    "align.pair(x, y)": ("align.pair(x, y)", None),
    "align.dtw(a, b)": ("align.dtw(a, b)", "from tslearn.metrics import dtw_path; dtw_path(a, b)"),
    "align.soft_dtw(a, b)": ("align.soft_dtw(a, b)", "from tslearn.metrics import soft_dtw; soft_dtw(a, b, 0.1)"),
    "align.soft_alignment(a, b)": (
        "align.soft_alignment(a, b)",
        "from tslearn.metrics import soft_dtw_alignment; soft_dtw_alignment(a, b, 0.1)",
    ),
    "align.global_alignment_kernel(a, b)": ("align.global_alignment_kernel(a, b, normalised=True)", None),
    "align.barycenter(many)": (
        "align.barycenter(many)",
        "from tslearn.barycenters import softdtw_barycenter as f; f(many)",
    ),
    "align.fit(many).embed(x)": ("align.fit(many).embed(x)", None),
}
TIMER = """
import sys, time, numpy as np, segkit
from segkit import align
x, y = np.load("x.npy"), np.load("y.npy")
a, b, many = x[::3], y[::3], [x[i :: len(x) // 150][:150] for i in range(len(x) // 250)]
for _ in range(2):
    started = time.perf_counter(); exec(sys.argv[1]); seconds = time.perf_counter() - started
open("seconds", "w").write(str(seconds))
"""
DATA = "--dataset folder --root set"
COMMANDS = [
    "--help", "plugins", "datasets list", "segment x.npy", "segment x.csv", "segment set --together",
    "summary set/groundTruth",
    "segment film.mp4 --encoder light -o page.html", "extract film.mp4 -o features", f"datasets check {DATA}",
    f"train {DATA}", f"sweep {DATA} --vary window=20,50", f"study kernels {DATA} --seeds 1", "runs rerun 1",
    "compare --by window", "table", "runs list", "runs show 1", "runs diff 1 2", "runs export 1 -o exported",
    "score exported set/groundTruth", "plot 1", "report -o report.html", "runs delete 2 --yes",
    f"align train {DATA} -o model", "align pair x.npy y.npy", "align transfer x.npy y.npy --labels x.txt",
    "align find part.npy x.npy", "align timing x.npy y.npy --labels x.txt", "align average set -o mean.npy",
]  # fmt: skip


def function_time(code):
    try:
        _, megabytes = measure([sys.executable, "-c", TIMER, code])
    except RuntimeError as error:
        if "ModuleNotFoundError" in str(error):
            return None, None
        raise
    return float(np.loadtxt("seconds")), round(megabytes)


commands, functions = {line: [] for line in COMMANDS}, {name: [] for name in FUNCTIONS}
for scale in (1, 10):
    with scratch() as folder:
        os.chdir(folder)
        os.environ |= {"SEGKIT_DB": str(folder / "runs.db"), "SEGKIT_CACHE": str(folder / "cache")}
        (x, labels), (y, _) = made_up(1000 * scale), made_up(1000 * scale, seed=1)
        np.save("x.npy", x), np.save("y.npy", y), np.savetxt("x.csv", x, "%.6f", ","), np.savetxt("x.txt", labels, "%d")
        np.save("part.npy", x[::10][:100])
        write_set(folder / "set", 4 * scale, 300), film(folder / "film.mp4", 3 * scale, (320, 240))
        for line, row in commands.items():
            seconds, megabytes = measure([*SEGKIT, *line.split()])
            row += [seconds, round(megabytes)]
        for name, (ours, peer) in FUNCTIONS.items():
            functions[name] += [*function_time(ours), function_time(peer)[0] if peer else None]

table(
    "Commands, start-up included",
    ["segkit", "small, s", "MB", "10 x, s", "MB"],
    [[k, *v] for k, v in commands.items()],
    2,
)
columns = ["function", "small, s", "MB", "peer, s", "10 x, s", "MB", "peer, s"]
table("Functions", columns, [[name, *row] for name, row in functions.items()], 3)
