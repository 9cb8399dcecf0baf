"""Whether the numbers in a label file count frames or seconds."""

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.formats.input_file import InputFile
from segkit.formats.labels.spans import Target

_SPARE_FRAMES = 50


def counts_seconds(file: InputFile, last: float, unit: str | None, target: Target) -> bool:
    """By the file's own `unit`, else the user's, else the only one under which the labels fit the recording.

    Args:
        file: The label file.
        last: Its greatest number.
        unit: What `Layout.times` found.
        target: The recording. Without its frame rate, whole numbers are frames.
    """
    if unit in ("frames", "seconds") or file.options.unit:
        return (unit if unit in ("frames", "seconds") else file.options.unit) == "seconds"
    if target.clock is None:
        return False
    in_frames = int(target.clock.frames(min(last, 1e9)))
    if target.frames is not None:
        a_second = max(target.clock.fps, 2)
        if in_frames > target.frames + a_second or abs(last - target.frames) <= 1:
            return False
        if unit is None and (last > target.frames + _SPARE_FRAMES or in_frames >= target.frames - a_second):
            note(f"{file.path.name}: its numbers fit the recording as seconds, not as frames, and are read so")
            return True
    if unit == "decimals" or in_frames == last:
        return unit == "decimals"
    raise InputError(f"{file.path}: its whole numbers may be frames or seconds. Pass --unit frames or --unit seconds")
