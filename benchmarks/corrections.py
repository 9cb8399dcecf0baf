"""The corrections that a simulated user needs to reach 95 %, with refitting and without. Needs SEGKIT_DATA.

The user starts from segkit's result without labels, and renames each action to the class that it mostly is. Each
correction then sets and confirms the true segment that holds the longest error. Refits follow each of the first twelve
corrections, and later each time their number has grown by a twelfth.
"""

import warnings

import numpy as np
from common import table
from sources import HELD_OUT, takes

import segkit
from segkit.actions.correcting import corrected

warnings.simplefilter("ignore")
RECURRING = ["gestures", "mouse-freezing", "hapt", "usc-had", "utkinect", "weizmann", "50salads mid", "50salads-accel"]


def start(group):
    found = np.concatenate([one.labels for one in segkit.segment_together([take.features for take in group])])
    truth = np.concatenate([take.truth for take in group])
    counts = np.zeros((found.max() + 1, truth.max() + 1))
    np.add.at(counts, (found[truth >= 0], truth[truth >= 0]), 1)
    return counts.argmax(axis=1)[found]


def corrections(group, labels, refit=None):
    """The corrections until 95 % of the labelled frames are right. `refit` is `corrected`, or None."""
    truth, splits = np.concatenate([take.truth for take in group]), np.cumsum([len(take.truth) for take in group])[:-1]
    true_segment = np.cumsum(np.isin(np.arange(len(truth)), splits) | np.append(False, np.diff(truth) != 0))
    labels, confirmed, count, next_refit = labels.copy(), np.zeros(len(truth), bool), 0, 1
    while np.mean((labels == truth)[truth >= 0]) < 0.95:
        errors = segkit.Segmentation.from_labels(np.where((labels != truth) & (truth >= 0), true_segment, -1))
        longest = errors.ids[np.argmax(np.diff(errors.bounds) * (errors.ids >= 0))]
        inside = true_segment == longest
        labels[inside], confirmed[inside], count = truth[inside], True, count + 1
        if refit and count >= next_refit:
            features = [take.features for take in group]
            found = refit(features, np.split(labels, splits), np.split(confirmed, splits), truth.max() + 1)
            labels, next_refit = np.concatenate([one.labels for one in found]), count + 1 + count // 12
    return count


if __name__ == "__main__":
    rows = []
    for name in [*RECURRING, "gtea", "mocap6", "swimming"]:
        group = takes(name)
        first = start(group)
        without, refitting = corrections(group, first), corrections(group, first, corrected)
        rows.append([name + " (held out)" * (name in HELD_OUT), len(group), without, refitting, refitting / without])
    table("Corrections to 95 %", ["", "recordings", "without", "with refitting", "ratio"], rows, 2)
