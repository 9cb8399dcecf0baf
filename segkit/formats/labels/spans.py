"""From labelled spans, however a file counts them, to a Segmentation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import numpy as np

from segkit.core.arrays import MAX_FRAMES
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import BACKGROUND, Segmentation

Span = tuple[float, float, str]
UNPRINTABLE = re.compile("[\\x00-\\x1f\\ud800-\\udfff\\ufffe\\uffff]")


@dataclass(frozen=True)
class Target:
    """What is known of the recording that a label file describes."""

    name: str | None = None
    """Picks the recording in a file that describes several. It may be a path, of which the most that fits counts."""
    frames: int | None = None
    clock: Clock | None = None
    partial: bool = False
    """Whether the file may label single moments."""


@dataclass(frozen=True)
class Labels:
    """One recording's labels as a reader found them. Most need the recording's length or clock to become frames.

    Attributes:
        on: Places them on a recording's frames.
        name: What the file calls the recording, if anything.
        media: The name of its video, if the file gives that too.
    """

    on: Callable[[Target], Segmentation]
    name: str = ""
    media: str = ""

    @classmethod
    def fixed(cls, segments: Segmentation, name: str = "") -> Labels:
        """Labels that are in frames already."""
        return cls(lambda _: segments, name)


def overlap(spans: Sequence[Span]) -> bool:
    """Whether a span starts before another has ended."""
    return any(after[0] < before[1] for before, after in pairwise(sorted(spans)))


def from_names(path: Path, names: Sequence[str], lengths: Sequence[int] | None = None) -> Segmentation:
    """From one name a frame, or a run. Names that differ only in letter case or spacing are one label."""
    spelling: dict[str, str] = {}
    tidy = {name: " ".join(UNPRINTABLE.sub(" ", normalize("NFC", name)).split()) for name in dict.fromkeys(names)}
    same = {name: spelling.setdefault(text.casefold(), text) for name, text in tidy.items()}
    if merged := [text for name, text in tidy.items() if same[name] != text]:
        note(f"{path.name}: '{merged[0]}' is read as '{spelling[merged[0].casefold()]}'")
    ids = {text: i for i, text in enumerate(spelling.values())}
    runs = Segmentation.from_labels(np.array([ids[same[name]] for name in names]), tuple(ids))
    return runs if lengths is None else replace(runs, bounds=np.append(0, np.cumsum(lengths))[runs.bounds])


def from_frames(path: Path, spans: Sequence[Span], frames: int | None = None) -> Segmentation:
    """From 0-based, half-open spans. Frames that none covers, up to `frames`, are background."""
    names: list[str] = []
    lengths, reached, uncovered = [], 0, []
    for start, end, name in sorted(spans):
        if not 0 <= start <= end <= MAX_FRAMES:
            raise InputError(f"{path}: '{name}' runs from frame {start:.0f} to {end:.0f}, which is no possible span")
        if start == end:
            continue
        if start < reached:
            raise InputError(f"{path}: '{name}' starts at frame {start:.0f}, inside '{names[-1]}'. Remove the overlap")
        names += [BACKGROUND, name] if start > reached else [name]
        lengths += [int(start) - reached, int(end - start)] if start > reached else [int(end - start)]
        uncovered += [(reached, int(start))] if start > reached else []
        reached = int(end)
    if not names:
        raise InputError(f"{path}: no labelled segment")
    if frames and frames > reached:
        names, lengths = [*names, BACKGROUND], [*lengths, frames - reached]
        uncovered.append((reached, frames))
    return replace(from_names(path, names, lengths), uncovered=tuple(uncovered))


def from_seconds(path: Path, spans: Sequence[Span], target: Target) -> Segmentation:
    """From spans in seconds, as annotation tools give them: time left unlabelled at the end is background too."""
    if target.clock is None:
        raise InputError(f"{path}: its times are in seconds, and the frame rate is not known. Pass --fps")
    times = np.array([span[:2] for span in spans], dtype=float).reshape(-1, 2)
    edges = target.clock.frames(np.clip(np.nan_to_num(times, nan=-1), -1, 1e9))
    if target.partial:
        edges[:, 1] += times[:, 0] == times[:, 1]
    in_frames = [(start, end, span[2]) for (start, end), span in zip(edges.tolist(), spans, strict=True)]
    return replace(from_frames(path, in_frames, target.frames), clock=target.clock)


def from_counts(path: Path, spans: Sequence[Span], target: Target) -> Segmentation:
    """From frame numbers, whose convention shows in how one span meets the next."""
    spans = sorted(spans)
    if target.partial and all(start == end for start, end, _ in spans):
        return from_frames(path, [(start, end + 1, name) for start, end, name in spans], target.frames)
    joins = [after[0] - before[1] for before, after in pairwise(spans)]
    from_one = spans[0][0] == 1 and 0 not in joins and (1 in joins or not joins)
    includes_end = from_one or (1 in joins and 0 not in joins)
    shifted = [(start - from_one, end + includes_end - from_one, name) for start, end, name in spans]
    shifted = [(start, end + (target.partial and start == end), name) for start, end, name in shifted]
    has_gaps = any(join > 1 for join in joins) or shifted[0][0] > 0
    return from_frames(path, shifted, target.frames if has_gaps else None)
