"""segkit's own segmenter beside its peers, what each of its parts is worth, and its constants chosen leaving one set
out. Needs SEGKIT_DATA, and the package in plugins/segkit-ruptures for that row."""

from contextlib import ExitStack
from itertools import product
from unittest.mock import patch

import numpy as np
from common import SETS, recordings, scratch_bench, table

import segkit
from segkit.clusterers.steps import counting, metric, single
from segkit.metrics.matching import Case
from segkit.metrics.protocols import PROTOCOLS
from segkit.registry.discovery import installed

DATA = {name: recordings(params) for name, params in SETS.items()}
SOURCES = ["breakfast", "50salads", "50salads", "50salads", "gtea", "weizmann"]  # three columns show the same videos
COLUMNS = ["", *SETS, "mean MoF", "mean F1"]


def row(title, scores):
    """From (MoF, F1) for each set."""
    return [title, *(mof for mof, _ in scores), *np.mean(scores, axis=0)]


def stored(bench, clusterer, sets=SETS, seeds=1, **params):
    runs = [
        [{"method": "raw", "clusterers": clusterer, "seed": s, **data, **params} for s in range(seeds)]
        for data in sets.values()
    ]
    found = [[bench.train(run).scores[clusterer] for run in each] for each in runs]
    return [np.mean([(one["mof"], one["f1"]) for one in each], axis=0) for each in found]


def patched(changes, estimate):
    """(MoF, F1) for each set, with those module constants changed."""
    with ExitStack() as stack:
        for (module, name), value in changes.items():
            stack.enter_context(patch.object(module, name, value))
        cases = [
            [Case(segkit.segment(r.series.features, None if estimate else r.truth.k), r.truth) for r in each]
            for each in DATA.values()
        ]
    return np.array([[PROTOCOLS["tsa"].score(each)[name].mean for name in ("mof", "f1")] for each in cases])


def leaving_one_out(grid, estimate):
    """Each source's scores under the constants that do best on the others."""
    scores = np.array([patched(dict(zip(grid, values, strict=True)), estimate) for values in product(*grid.values())])
    best = [scores[:, np.array(SOURCES) != source].mean(axis=(1, 2)).argmax() for source in SOURCES]
    return scores[best, range(len(SOURCES))]


with scratch_bench() as bench:
    peers = [name for name in ("equal", "twfinch", "ruptures", "steps") if name in installed().names("clusterer")]
    rows = [row(name, stored(bench, name)) for name in peers]
    rows.append(row("steps, no K given", stored(bench, "steps", k="auto")))
    table("One recording at a time, matched per video", COLUMNS, rows)
    shared = {name: params for name, params in SETS.items() if name != "gtea"}
    rows = [
        row(name, stored(bench, name, shared, seeds, protocol="asot", k="total"))[:-1]
        for name, seeds in {"equal": 1, "cte": 3, "asot": 3, "shared-steps": 1}.items()
    ]
    rows.append(row("shared-steps, no K given", stored(bench, "shared-steps", shared, protocol="asot", k="auto"))[:-1])
    table("Labels shared across an activity, matched per activity", ["", *shared, "mean MoF"], rows)

ABLATIONS = {
    "no whitening": {(metric, "_SHRINKAGE"): 1e3},
    "no taming of large values": {(metric, "_MANY_DIMS"): 1e5},
    "no prior for even lengths": {(single, "_EVENNESS"): 0},
    "no prior for sharp boundaries": {(single, "_SHARPNESS"): 0},
    "returns are free": {(single, "_RETURN_PRICE"): 0},
}
rows = [row(title, patched(changes, False)) for title, changes in ABLATIONS.items()]
given = {
    (single, "LAG"): [0.05, 0.1, 0.2],
    (single, "_EVENNESS"): [0.05, 0.1, 0.2],
    (metric, "_SHRINKAGE"): [0.1, 0.3, 1],
}
rows.append(row("constants chosen leaving one source out", leaving_one_out(given, False)))
estimated = {
    (counting, "_PLAUSIBLE"): [4, 5, 6],
    (counting, "_CERTAIN"): [3, 4, 6],
    (counting, "_SAME_ACTION"): [1.6, 2.2],
}
rows.append(row("the same, no K given", leaving_one_out(estimated, True)))
table("Parts and constants", COLUMNS, rows)
