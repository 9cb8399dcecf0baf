"""Aligning recordings as users have them: paths, arrays or DataFrames."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from segkit.align.carrying import carried
from segkit.align.models import Model, load
from segkit.align.pacing import Timing
from segkit.align.pairs import Matching, Pairing
from segkit.align.rows import common_rows
from segkit.align.searching import Occurrence, occurrences
from segkit.align.skipping import absent_steps, paired_by_steps
from segkit.core.errors import UsageError
from segkit.core.notes import note
from segkit.core.pairing import with_truth
from segkit.core.recording import Recording
from segkit.core.segmentation import Segmentation
from segkit.finding import find_inputs
from segkit.formats.labels.spans import Target
from segkit.label_files import given_labels, labels_of
from segkit.reading import Loader, Source, loader_for, read_named

Input = Source | Recording


def pair(a: Input, b: Input, **options: Any) -> Pairing:
    """Match each frame of one recording with a frame of another.

    Args:
        a: A path, an array or a DataFrame.
        b: Another.
        **options: `model`, which may be a path, `band`, `subsequence`, `partial` and `min_match`; and how to read
            the recordings, as for `segkit.segment`.

    Returns:
        A result with `match`, `belongs`, the `mapping` from a's frames to b's, `path`, `cost` and `save(path)`.
    """
    how, loader = _settings(options)
    found = how.pair(_read(loader, a, "a"), _read(loader, b, "b"))
    if not found.belongs:
        note(f"{found.doubt()}: they may not show the same action")
    return found


def transfer(reference: Input, labels: Any, targets: Input | Sequence[Input], **options: Any) -> list[Segmentation]:
    """Carry one recording's segments onto others.

    Args:
        reference: The recording that has labels.
        labels: A label file, a Segmentation, or a name for each frame.
        targets: A list of recordings, a single one, or a folder.
        **options: As for `pair`.

    Returns:
        Each target's segments, with their `match`. Steps that it skips are left out. A target that does not belong is
        `unknown` throughout.
    """
    how, loader = _settings(options)
    known = _labelled(loader, _read(loader, reference, "reference"), labels)
    assert known.truth is not None
    return [carried(_paired(target, known, how), known.truth) for target in _read_all(loader, targets)]


def find(query: Input, recording: Input, min_match: float | None = None, **options: Any) -> list[Occurrence]:
    """Find every occurrence of a short example in a long recording, at a quarter to four times its pace.

    Args:
        query: The example: a path, an array or a DataFrame.
        recording: Where to look.
        min_match: The least match of an occurrence. Default: 0.5, which chance seldom reaches in several channels.
        **options: How to read them, as for `segkit.segment`.

    Returns:
        The `start`, `end` and `match` of each, in the order of time; and its seconds, if the rate is known.
    """
    if "model" in options:
        raise UsageError("find takes no model: a model embeds one whole performance of an action")
    threshold, loader = Matching(min_match=min_match).threshold, loader_for({}, options)
    example, searched = common_rows([_read(loader, query, "query"), _read(loader, recording, "recording")], None)
    return occurrences(example, searched, threshold)


def timing(reference: Input, targets: Input | Sequence[Input], labels: Any = None, **options: Any) -> Timing:
    """Tell where recordings are ahead of a reference or behind it.

    Args:
        reference: The recording that sets the pace.
        targets: A list of recordings, a single one, or a folder.
        labels: The reference's, as for `transfer`, to compare its phases too.
        **options: As for `pair`.

    Returns:
        The reference's `times`, each target's `lags` at those and its `matches`, and the table of `phases`. They are in
        the result's `unit`: seconds if every rate is known, else frames.
    """
    how, loader = _settings(options)
    known = _read(loader, reference, "reference")
    known = replace(known, truth=None) if labels is None else _labelled(loader, known, labels)
    found = Timing(known, known.truth, [_paired(target, known, how) for target in _read_all(loader, targets)])
    if found.unit == "frames" and any(one.clock for one in (known, *(p.first.recording for p in found.pairings))):
        note("only some of the recordings have a rate, so times are each one's own frames. Pass --fps if all share one")
    return found


def _paired(target: Recording, reference: Recording, how: Matching) -> Pairing:
    """With a note if the target does not belong, or skips steps."""
    truth = reference.truth
    found = paired_by_steps(target, reference, truth, how) if truth else how.pair(target, reference)
    if not found.belongs:
        note(f"{found.doubt()}, so it gets no labels. If it is that action, train a model or pass --min-match 0")
    elif truth and len(absent := absent_steps(found, truth)):
        note(f"{target.name}: absent: {', '.join(str(truth.name(label)) for label in truth.ids[absent].tolist())}")
    return found


def _settings(options: dict[str, Any]) -> tuple[Matching, Loader]:
    own = {name: value for name, value in options.items() if name in Matching.__dataclass_fields__}
    if own.get("model") is not None and not isinstance(own["model"], Model):
        own["model"] = load(own["model"])
    how, reading = Matching(**own), {name: value for name, value in options.items() if name not in own}
    return how, loader_for(how.model.encoder if how.model else {}, reading)


def _read(loader: Loader, source: Input, name: str) -> Recording:
    """The recording, under that name if it has none of its own."""
    if isinstance(source, Recording):
        return source
    recording = loader.read(source)
    return recording if recording.source else replace(recording, name=name)


def _read_all(loader: Loader, sources: Input | Sequence[Input]) -> list[Recording]:
    """Every recording in those files, folders and arrays, each under a name of its own."""
    listed: Sequence[Any] = sources if isinstance(sources, list | tuple) else [sources]
    if all(isinstance(source, str | os.PathLike) for source in listed):
        return read_named(loader, find_inputs(list(map(Path, listed))))
    found = []
    for place, source in enumerate(listed):
        is_path = isinstance(source, str | os.PathLike)
        found += (
            read_named(loader, find_inputs([Path(source)])) if is_path else [_read(loader, source, f"target {place}")]
        )
    uses = Counter(one.name for one in found)
    return [one if uses[one.name] == 1 else replace(one, name=f"{one.name} ({i})") for i, one in enumerate(found)]


def _labelled(loader: Loader, recording: Recording, labels: Any) -> Recording:
    if isinstance(labels, str | os.PathLike):
        labels = labels_of(Path(labels), Target(recording.place, recording.frames, recording.clock), loader.options)
    elif not isinstance(labels, Segmentation):
        labels = given_labels(np.asarray(labels))
    return with_truth(recording, labels, strictly=True)
