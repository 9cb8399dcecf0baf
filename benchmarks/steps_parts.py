"""What each part of segkit's own segmenter is worth on the development sources. Needs SEGKIT_DATA."""

from multiprocessing import Pool

import numpy as np
from common import table
from sources import HELD_OUT, SENSORS, VIDEO, score, takes
from threadpoolctl import threadpool_limits

import segkit
from segkit.actions.settings import Settings

ABLATIONS = {
    "all parts": {},
    "level only": {"kinds": ("level",)},
    "no energy": {"kinds": ("level", "shape")},
    "no shape": {"kinds": ("level", "energy")},
    "kinds not weighed by evidence": {"evidence_power": 0, "dimension_power": 0},
    "no whitening": {"level_shrinkage": 1e4, "movement_shrinkage": 1e4},
    "no taming of large values": {"taming": 0, "squash": 0.01},
    "no prior for even lengths": {"evenness": 0},
    "no prior for sharp boundaries": {"sharpness": 0},
    "no returns when K is given": {"same_given": 1e-6, "mismatch": 1e9},
    "cuts judged by chance alone": {"local": 0, "drop": 0},
    "smoothness ignored": {"smooth_price": 0},
    "no cycles": {"recurrence": np.inf},
}
GROUPS = [[name for name in sets if name not in HELD_OUT] for sets in (VIDEO, SENSORS)]


def measured(changes):
    def mean(sets, given):
        options = {"settings": Settings(**changes)}
        found = {
            s: [segkit.segment(t.features, t.k if given else None, **options).labels for t in takes(s)] for s in sets
        }
        return float(np.mean([score(name, labels) for name, labels in found.items()]))

    with threadpool_limits(1):
        return [*(mean(sets, given) for sets in GROUPS for given in (True, False)), mean(["tssb, development"], False)]


if __name__ == "__main__":
    with Pool() as pool:
        rows = [
            [title, *scores] for title, scores in zip(ABLATIONS, pool.map(measured, ABLATIONS.values(), 1), strict=True)
        ]
    table("Without each part", ["", "video", "video, no K", "sensors", "sensors, no K", "signals, no K"], rows)
