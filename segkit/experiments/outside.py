"""Scoring other tools' predictions from their files."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from segkit.core.clock import Clock
from segkit.core.errors import InputError, UsageError
from segkit.core.notes import collect_notes, note
from segkit.core.segmentation import BACKGROUND, NO_LABEL, Segmentation
from segkit.datasets.layout import LabelFolder
from segkit.datasets.pairing import common_length
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.naming import Names
from segkit.formats.labels.spans import Target
from segkit.label_files import LabelFile, own_name
from segkit.metrics.matching import Case
from segkit.metrics.protocols import protocol


def score_files(
    prediction: Path,
    truth: Path,
    protocol_name: str = "tsa",
    fps: float | None = None,
    background: str | None = None,
    activity: str | None = None,
    options: LabelOptions | None = None,
) -> tuple[dict[str, float | None], int]:
    """The scores of a file or folder of predictions, and the number of recordings that they cover.

    A recording's activity is what the regular expression `activity` finds in its name, else its subfolder.
    """
    rules = protocol(protocol_name)
    cases = []
    opened = lru_cache(maxsize=4)(partial(LabelFile, options=options))
    for place, predicted, true in _pairs(prediction, truth, opened):
        found, expected = _read_both(place, opened(predicted), opened(true), None if fps is None else Clock(fps))
        cases.append(Case(found, expected, _activity(place, activity)))
    classes = {name.casefold() for case in cases for name in case.truth.classes}
    if rules.scope == "names" and not any(name.casefold() in classes for c in cases for name in c.prediction.classes):
        note(
            f"protocol {protocol_name} matches labels by name, and no predicted name is a true one. Try --protocol tsa"
        )
    if rules.background == "pinned":
        cases = [replace(case, prediction=_with_background(case.prediction)) for case in cases]
    scores = rules.score([replace(case, background=background) for case in cases])
    return {metric: values.mean for metric, values in scores.items()}, len(cases)


def _pairs(prediction: Path, truth: Path, opened: Callable[[Path], LabelFile]) -> list[tuple[str, Path, Path]]:
    """Each recording's place, with its predicted and its true file."""
    if prediction.is_dir():
        found = list(LabelFolder(prediction).places.items())
    else:
        found = [(name, prediction) for name in opened(prediction).names or [own_name(prediction)]]
    if not found:
        raise InputError(f"{prediction}: the folder holds no predictions")
    if not truth.is_dir():
        if len(found) > 1 and len(opened(truth).recordings) == 1:
            names = Names(place for place, _ in found)
            fits = (names.find(name) for name in (*opened(truth).names, truth.absolute().as_posix()))
            if (index := next((one for one in fits if one is not None), None)) is None:
                raise InputError(f"{prediction}: it has {len(found)} recordings, and no single one is '{truth.name}'")
            found = [found[index]]
        elif len(found) == 1 and prediction.is_file():  # its folder may tell which of several recordings it is
            found = [((prediction.absolute().parent / found[0][0]).as_posix(), prediction)]
        return [(place, path, truth) for place, path in found]
    truths, pairs = LabelFolder(truth), []
    for place, path in found:
        if (true := truths.find(place)) is None:
            raise InputError(f"{path}: {truth} has no file for '{place}'. Give the two the same name")
        pairs.append((place if "/" in place else (true.relative_to(truth).parent / place).as_posix(), path, true))
    if (spare := len(truths.places) - len({true for *_, true in pairs})) > 0:
        note(f"{spare} of the {len(truths.places)} files in {truth} have no prediction, and are not scored")
    return pairs


def _read_both(
    name: str, predicted: LabelFile, true: LabelFile, given: Clock | None
) -> tuple[Segmentation, Segmentation]:
    """Either file may lack the length or the clock, which the other then gives."""
    own = [one.clock for file in (predicted, true) if (one := _alone(file, Target(name))) and one.clock]
    own = [one for one in own if not one.assumed]
    clock = min(own, key=lambda one: one.edges is None, default=given)  # a bare rate does not say when frame 0 is
    first = _alone(predicted, Target(name, None, clock))
    truth = true.of(Target(name, first.frames if first else None, clock))
    found = predicted.of(Target(name, truth.frames, clock))
    with collect_notes() as notes:
        length = common_length(str(predicted.path), found.frames, truth.frames)
    for text in notes:
        note(f"{Path(name).name}: {text}")
    return found.head(length), truth.head(length)


def _alone(file: LabelFile, target: Target) -> Segmentation | None:
    """The labels, if the file gives them without more help."""
    with collect_notes(), suppress(InputError):  # a faulty file is reported when it is read for its labels
        return file.of(target)
    return None


def _activity(place: str, pattern: str | None) -> str:
    if pattern is None:
        return Path(place).parent.name
    try:
        found = re.search(pattern, Path(place).name)
    except re.error as error:
        raise UsageError(f"--activity '{pattern}' is not a regular expression: {error}") from error
    if found is None:
        raise UsageError(f"--activity '{pattern}' finds nothing in '{Path(place).name}'")
    return found[found.lastindex or 0]


def _with_background(found: Segmentation) -> Segmentation:
    """The prediction with its label `background` or `-1` marked as such."""
    ids = found.ids.copy()
    ids[[str(found.name(i)).casefold() in (BACKGROUND, "-1") for i in ids.tolist()]] = NO_LABEL
    return replace(found, ids=ids)
