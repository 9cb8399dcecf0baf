"""The real recordings on which segmentation is measured, which of them are held out, and how they are scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from common import SETS
from covering import covering
from scipy.optimize import linear_sum_assignment

from segkit.core.notes import collect_notes
from segkit.datasets.survey import locate
from segkit.experiments.settings import resolve

VIDEO = ["breakfast", "50salads mid", "50salads eval", "gtea", "weizmann"]
SENSORS = ["50salads-accel", "mocap6", "hapt", "usc-had", "swimming", "utkinect", "gestures"]
HELD_OUT = ["gtea", "mocap6", "swimming", "falls", "tssb, held out"]
"""No constant was chosen on these. Of `tssb`, every third series is held out."""
UNLABELLED = {"hapt": "background", "swimming": "background", "utkinect": "background"}


@dataclass(frozen=True)
class Take:
    """A recording's features, and a class for each row: -1 where the frame was not labelled."""

    features: np.ndarray
    truth: np.ndarray
    activity: str = "all"

    @property
    def k(self) -> int:
        return len(set(self.truth.tolist()) - {-1})


@cache
def takes(name: str) -> list[Take]:
    """The recordings of a set, in the order of their names, with classes numbered alike in all."""
    if name.startswith("tssb, "):
        return [take for i, take in enumerate(takes("tssb")) if (i % 3 == 2) == (name in HELD_OUT)]
    data = resolve([SETS.get(name) or {"dataset": "folder", "root": locate(name, None)}])[0].data
    with collect_notes():
        loaded = [data.dataset.instance.load(entry) for entry in data.entries]
    classes = sorted(set().union(*(one.truth.classes for one in loaded)))
    numbers = {label: -1 if label == UNLABELLED.get(name) else i for i, label in enumerate(classes)}
    truths = [
        np.repeat([numbers[str(s.label)] for s in one.truth.segments], np.diff(one.truth.bounds)) for one in loaded
    ]
    return [
        Take(one.series.features, truth[one.series.frames], entry.activity)
        for one, truth, entry in zip(loaded, truths, data.entries, strict=True)
    ]


def activities(name: str) -> list[list[Take]]:
    """The groups of a set's recordings that share labels."""
    return [[t for t in takes(name) if t.activity == one] for one in sorted({t.activity for t in takes(name)})]


def mof(found: np.ndarray, truth: np.ndarray) -> float:
    """The share of labelled frames that are right under the best one-to-one matching, in per cent."""
    scored = truth >= 0
    counts = np.zeros((found.max() + 1, truth.max() + 1))
    np.add.at(counts, (found[scored], truth[scored]), 1)
    return float(100 * counts[linear_sum_assignment(-counts)].sum() / scored.sum())


def score(name: str, found: Sequence[np.ndarray]) -> float:
    """A set's mean MoF over its recordings; for `tssb`, its mean covering."""
    measure = covering if name.startswith("tssb") else mof
    return float(np.mean([measure(labels, take.truth) for labels, take in zip(found, takes(name), strict=True)]))
