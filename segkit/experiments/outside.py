"""Scoring other tools' predictions: from files or from Python, against the true labels."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.clock import Clock
from segkit.core.errors import InputError, UsageError, unknown
from segkit.core.notes import collect_notes, note
from segkit.core.pairing import common_length
from segkit.core.segmentation import BACKGROUND, MISSING, NO_ACTION, NO_DATA, NO_LABEL, UNKNOWN, Segmentation
from segkit.experiments.label_sets import LabelSet, Placer
from segkit.formats.cells import is_number
from segkit.formats.input_file import LabelOptions
from segkit.formats.labels.spans import Target
from segkit.metrics.matching import Case
from segkit.metrics.protocols import BY_MATCHING, BY_NAME
from segkit.metrics.protocols import protocol as find_protocol

_NOT_LABELLED = (UNKNOWN, MISSING, "?")

Labels = str | os.PathLike[str] | Segmentation | Sequence[Any] | np.ndarray | Mapping[str, Any]


def score(
    prediction: Labels,
    truth: Labels,
    protocol: str | None = None,
    *,
    fps: float | None = None,
    background: str | int | None = None,
    activity: str | None = None,
    partial: bool = False,
    only_predicted: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Score predicted labels against true ones. Whatever was not predicted is wrong, or the call is refused.

    Args:
        prediction: A label file or a folder of them, a Segmentation, a label for each frame, or a list or
            dictionary of those last two by recording.
        truth: The same.
        protocol: Its name. Default: "mstcn", which compares names, if the prediction uses the true names; else "tsa",
            which matches clusters with classes.
        fps: Frames a second, for files that count time and do not say.
        background: The true label that the protocols "cte" and "asot" set apart.
        activity: A regular expression that finds the activity in a recording's name. Default: its subfolder.
        partial: Whether the truth labels only some frames. The others are then not scored.
        only_predicted: Whether to leave out the true recordings that have no prediction.
        **options: Which labels of a file are meant: `tier`, `subject`, `category`, `unit` and `label_fps`.

    Returns:
        The `protocol`, its `matching` in words, the number of `videos`, and each metric in per cent.

    >>> round(score(["pour", "pour", "stir", "stir"], ["pour", "stir", "stir", "stir"])["mof"])
    75
    """
    if protocol:
        find_protocol(protocol)
    background = None if background is None else str(background)
    predicted, true = (LabelSet.of(given, LabelOptions(**options)) for given in (prediction, truth))
    reading = _Reading(None if fps is None else Clock(fps), partial)
    cases = [
        Case(*reading.both(place, found, expected), _activity(place, activity), background)
        for place, found, expected in predicted.paired_with(true, only_predicted)
    ]
    true_classes = _classes(cases)[1]
    if background is not None and background.casefold() not in true_classes:
        raise unknown("background", background, sorted(true_classes))
    if not partial and true_classes & {UNKNOWN, "?"}:
        note("the true labels `unknown` and `?` are scored as a class. To leave those frames out, pass --partial")
    name = chosen_protocol(protocol, cases)
    rules = find_protocol(name)
    if background is not None and rules.background == find_protocol(BY_MATCHING).background:
        note(f"protocol {name} scores the background like any class; cte and asot set it apart")
    if rules.background == "pinned":
        cases = [replace(case, prediction=with_background(case.prediction)) for case in cases]
    scores = {metric: values.mean for metric, values in rules.score(cases).items()}
    return {"protocol": name, "matching": rules.matching, "videos": len(cases), **scores}


def chosen_protocol(asked: str | None, cases: Sequence[Case]) -> str:
    """The one that was asked for, or else the one that suits the labels. Numbers are taken for clusters."""
    predicted, true = _classes(cases)
    shared, has_true_names = (predicted & true) - set(NO_ACTION), uses_true_names(cases)
    if asked and find_protocol(asked).scope == "names" and not shared:
        note(f"protocol {asked} compares labels by name, and no predicted name is a true one. Try --protocol tsa")
    elif asked and find_protocol(asked).scope != "names" and has_true_names:
        note(f"protocol {asked} matches the predicted names anew, which hides any confusion between them")
    elif not asked and not has_true_names and shared:
        note(f"the predicted numbers are taken for clusters. If they are the true classes', pass --protocol {BY_NAME}")
    return asked or (BY_NAME if has_true_names else BY_MATCHING)


def uses_true_names(cases: Sequence[Case]) -> bool:
    """Whether a predicted action has a true one's name, and that is no number."""
    predicted, true = _classes(cases)
    return any(not is_number(name) for name in (predicted & true) - set(NO_ACTION))


def against(name: str, found: Segmentation, truth: Segmentation) -> tuple[Segmentation, Segmentation]:
    """The two at one length. Frames without a prediction can be right only where the truth is background."""
    with collect_notes() as notes:
        length = common_length(name, found.frames, truth.frames, strictly=True)
    for text in notes:
        note(f"{Path(name).name}: {text}")
    found, truth = found.head(length), truth.head(length)
    is_absent = _covered_by(found.uncovered, length) & ~_called(truth, (BACKGROUND,))
    for abstention in (MISSING, UNKNOWN):
        is_absent |= _called(found, (abstention,)) & ~_called(truth, (abstention,))
    return _relabelled(found, is_absent, NO_DATA), truth


def with_background(found: Segmentation) -> Segmentation:
    """The prediction with its label `background` or `-1` marked as such."""
    return _relabelled(found, _called(found, (BACKGROUND, "-1")), NO_LABEL)


@dataclass(frozen=True)
class _Reading:
    clock: Clock | None
    partial: bool

    def both(self, name: str, predicted: Placer, true: Placer) -> tuple[Segmentation, Segmentation]:
        """Either side may lack the length or the clock, which the other then gives."""
        own = [one.clock for side in (predicted, true) if (one := _alone(side, Target(name))) and one.clock]
        stated = [one for one in own if not one.assumed]
        clock = min(stated, key=lambda one: one.edges is None, default=self.clock)  # a bare rate does not place frame 0
        first = _alone(predicted, Target(name, None, clock))
        truth = true(Target(name, first.frames if first else None, clock))
        if self.partial:
            is_unscored = _covered_by(truth.uncovered, truth.frames) | _called(truth, _NOT_LABELLED)
            labels = np.where(is_unscored, NO_LABEL, truth.labels)
            rest = np.full(max(0, (first.frames if first else 0) - truth.frames), NO_LABEL)
            truth = Segmentation.from_labels(np.append(labels, rest), truth.names)
        return against(name, predicted(Target(name, truth.frames, clock)), truth)


def _alone(place: Placer, target: Target) -> Segmentation | None:
    """The labels, if they can be had without more help."""
    with collect_notes(), suppress(InputError):  # a faulty file is reported when it is read for its labels
        return place(target)
    return None


def _classes(cases: Sequence[Case]) -> tuple[set[str], set[str]]:
    """The predicted labels and the true ones, in lower case."""
    predicted = {name.casefold() for case in cases for name in case.prediction.classes}
    return predicted, {name.casefold() for case in cases for name in case.truth.classes}


def _covered_by(spans: Sequence[tuple[int, int]], frames: int) -> np.ndarray:
    mask = np.zeros(frames, bool)
    for start, end in spans:
        mask[start:end] = True
    return mask


def _called(found: Segmentation, names: Sequence[str]) -> np.ndarray:
    """For each frame, whether its label is one of those."""
    return np.repeat([str(found.name(i)).casefold() in names for i in found.ids.tolist()], np.diff(found.bounds))


def _relabelled(found: Segmentation, frames: np.ndarray, label: int) -> Segmentation:
    return Segmentation.from_labels(np.where(frames, label, found.labels), found.names) if frames.any() else found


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
