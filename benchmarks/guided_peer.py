"""segkit's learner beside a small MS-TCN, through the bench's guided task, with every fifth recording labelled.

Needs SEGKIT_DATA, and the package in plugins/segkit-mstcn.
The bench pools frames, where `guided.py` averages recordings.
"""

import numpy as np
from common import SETS, scratch_bench, table
from sources import UNLABELLED

from segkit.datasets.survey import locate

NAMES = ["50salads mid", "50salads-accel", "weizmann", "hapt", "usc-had", "swimming", "utkinect"]
rows = []
with scratch_bench() as bench:
    for learner in ("guided", "mstcn"):
        results = []
        for name in NAMES:
            data = SETS.get(name) or {"dataset": "folder", "root": locate(name, None)}
            background = {"folder.background": UNLABELLED[name]} if name in UNLABELLED else {}
            results.append(bench.train({"task": "guided", "learners": learner, **data, **background}))
        scores = [result.scores[learner]["mof"] for result in results]
        seconds = sum(outcome.seconds for result in results for outcome in result.outcomes)
        rows.append([learner, *scores, float(np.mean(scores)), seconds])
table("MoF by name", ["", *NAMES, "mean", "seconds"], rows)
