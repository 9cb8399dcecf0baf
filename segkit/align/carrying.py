"""Carrying a reference's labels onto another recording."""

from dataclasses import replace

import numpy as np

from segkit.align.pairs import Pairing
from segkit.align.skipping import absent_steps
from segkit.core.arrays import Ints
from segkit.core.segmentation import BACKGROUND, NO_LABEL, UNKNOWN, Segmentation


def carried_steps(found: Pairing, truth: Segmentation) -> Ints:
    """For each frame of the target, the number of its segment in the reference; -1 outside of what they share."""
    mapping, absent = found.mapping, absent_steps(found, truth)
    steps = np.searchsorted(truth.bounds, np.ma.getdata(mapping), "right") - 1
    if len(absent):  # a frame between two rows can land in the gap, and then goes to the nearer side
        present = np.flatnonzero(~np.isin(np.repeat(np.arange(len(truth.ids)), np.diff(truth.bounds)), absent))
        nearest = np.rint(np.interp(np.ma.getdata(mapping), present, np.arange(len(present)))).astype(np.int64)
        steps = np.searchsorted(truth.bounds, present[nearest], "right") - 1
    steps[np.ma.getmaskarray(mapping)] = -1
    start, end = found.first.edges[[found.covering[0, 0], found.covering[-1, 0] + 1]]
    steps[:start] = steps[end:] = -1
    return steps


def carried(found: Pairing, truth: Segmentation) -> Segmentation:
    """The target's segments. One that does not belong is `unknown` throughout."""
    target, names = found.first.recording, truth.names
    if found.belongs:
        outside = names.index(BACKGROUND) if names and BACKGROUND in names else NO_LABEL
        segments = Segmentation.from_labels(np.append(truth.ids, outside)[carried_steps(found, truth)], names)
    else:
        segments = Segmentation(np.array([0, target.frames]), np.zeros(1, np.int64), (UNKNOWN,))
    return replace(segments, clock=target.clock, match=found.match).with_missing(target.missing)
