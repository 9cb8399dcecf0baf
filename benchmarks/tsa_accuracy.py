"""TSA and its baselines on the real sets: MoF with the true K, matched per video. Needs SEGKIT_DATA."""

import numpy as np
from common import SETS, scratch_bench, table

AUTHORS = [71.8, 60.8, 47.6, 63.1, 48.2, 48.6]  # their code's mean over the same four clusterers, one seed
ROWS = {
    "tsa": {},
    "tsa, trained network": {"tsa.network": "trained"},
    "tsa, bandwidth 0.01": {"bandwidth": 0.01},
    "smooth": {"method": "smooth"},
    "raw": {"method": "raw"},
    "raw, twfinch alone": {"method": "raw", "clusterers": "twfinch"},
    "equal split": {"method": "raw", "clusterers": "equal"},
}

with scratch_bench() as bench:
    rows = [["the authors' TSA code", *AUTHORS, np.mean(AUTHORS)]]
    for title, params in ROWS.items():
        runs = [[bench.train({**data, **params, "seed": seed}) for seed in range(3)] for data in SETS.values()]
        means = [np.mean([scores["mof"] for run in seeds for scores in run.scores.values()]) for seeds in runs]
        rows.append([title, *means, np.mean(means)])
table("MoF, mean over the four clusterers and three seeds", ["", *SETS, "mean"], rows)
