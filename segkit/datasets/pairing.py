"""Joining a recording to its labels when their lengths differ, as they do in real downloads."""

from dataclasses import replace

import numpy as np

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.recording import Recording, Series
from segkit.core.segmentation import Segmentation

MAX_MISMATCH = 50
TRIMMED = "trimmed to"


def common_length(name: str, frames: int, labelled: int) -> int:
    """The shorter length, noted, if the two are close enough to describe the same recording."""
    if abs(frames - labelled) > MAX_MISMATCH:
        advice = "Check that the two files belong together"
        if frames > labelled:
            advice += ", and that an unlabelled end is marked as background"
        if frames > 4 * labelled:
            advice += ". If its whole numbers are seconds, pass --unit seconds"
        raise InputError(
            f"{name}: {frames} frames but {labelled} labels, a mismatch of more than {MAX_MISMATCH}. {advice}"
        )
    if frames != labelled:
        note(f"{frames} frames but {labelled} labels; {TRIMMED} {min(frames, labelled)}")
    return min(frames, labelled)


def with_truth(recording: Recording, truth: Segmentation) -> Recording:
    """The recording with its labels, both cut to the shorter."""
    length = common_length(recording.name, recording.frames, truth.frames)
    rows = slice(int(np.searchsorted(recording.series.frames, length)))
    series = Series(recording.series.features[rows], recording.series.frames[rows])
    return replace(recording, series=series, truth=truth.head(length), length=length)
