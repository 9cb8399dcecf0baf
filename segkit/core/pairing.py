"""Joining a recording to its labels when their lengths differ, as they do in real downloads."""

from dataclasses import replace

import numpy as np

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.recording import Recording, Series
from segkit.core.segmentation import Segmentation

MAX_MISMATCH = 50
_SMALL_SHARE = 0.02
TRIMMED = "trimmed to"


def common_length(name: str, frames: int, labelled: int, strictly: bool = False) -> int:
    """The shorter length, noted, if the two are close enough to describe the same recording.

    Datasets are allowed 50 frames, as in CTE's code. With `strictly`, the mismatch must also be within 2 %.
    """
    allowed = min(MAX_MISMATCH, round(_SMALL_SHARE * max(frames, labelled))) if strictly else MAX_MISMATCH
    if abs(frames - labelled) > allowed:
        advice = "Check that the two files belong together"
        if frames > labelled:
            advice += (
                ", and that an unlabelled end is marked as background or, for `segkit score` only, passed as --partial"
            )
        if frames > 4 * labelled:
            advice += ". If its whole numbers are seconds, pass --unit seconds"
        raise InputError(f"{name}: {frames} frames but {labelled} labels, a mismatch of more than {allowed}. {advice}")
    if frames != labelled:
        note(f"{frames} frames but {labelled} labels; {TRIMMED} {min(frames, labelled)}")
    return min(frames, labelled)


def with_truth(recording: Recording, truth: Segmentation, strictly: bool = False) -> Recording:
    """The recording with its labels, both cut to the shorter."""
    length = common_length(recording.name, recording.frames, truth.frames, strictly)
    rows = slice(int(np.searchsorted(recording.series.frames, length)))
    series = Series(recording.series.features[rows], recording.series.frames[rows])
    return replace(recording, series=series, truth=truth.head(length), length=length)
