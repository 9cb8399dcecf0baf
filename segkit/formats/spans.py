"""From labelled spans, however a file counts them, to a Segmentation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from segkit.core.arrays import MAX_FRAMES
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.segmentation import BACKGROUND, Segmentation

Span = tuple[float, float, str]


@dataclass(frozen=True)
class Target:
    """What is known of the recording that a label file describes."""

    name: str | None = None
    """Picks the recording in a file that describes several. It may be a path, of which the most that fits counts."""
    frames: int | None = None
    clock: Clock | None = None
    partial: bool = False
    """Whether the file may label single moments. A name in it must then fit, even if it is the only one."""

    def among(self, path: Path, names: Sequence[str]) -> str:
        """Which of the recordings that a file describes is this one."""
        held = list(dict.fromkeys(names))
        fits = [_fit(name, self.name or "") for name in held]
        if (len(held) != 1 or self.partial) and (not any(fits) or fits.count(max(fits)) > 1):
            raise SeveralRecordingsError(path, held, self.name and Path(self.name).name)
        return held[fits.index(max(fits))]


def _fit(name: str, wanted: str) -> tuple[int, ...]:
    """How well two paths end alike: the parts they share, then equal extensions, then all of `name`. Empty if not."""
    ours, theirs = (re.split(r"[/\\]", one.casefold())[::-1] for one in (name, wanted))
    endings = [{parts[0], Path(parts[0]).stem} for parts in (ours, theirs)]
    if not wanted or (ours[0] not in endings[1] and theirs[0] not in endings[0]):
        return ()
    folders = next((i for i, (a, b) in enumerate(zip(ours[1:], theirs[1:], strict=False)) if a != b), None)
    if folders is None:  # one is the end of the other
        return min(len(ours), len(theirs)), ours[0] == theirs[0], len(ours) <= len(theirs)
    return 1 + folders, False, False


class SeveralRecordingsError(InputError):
    def __init__(self, path: Path, names: list[str], wanted: str | None) -> None:
        listed = ", ".join(map(repr, names[:5]))
        super().__init__(f"{path}: it describes {len(names)} recordings ({listed}), and no single one is '{wanted}'")
        self.names = names


def from_names(path: Path, names: Sequence[str], lengths: Sequence[int] | None = None) -> Segmentation:
    """From one name a frame, or a run. Names that differ only in letter case or spacing are one label."""
    spelling: dict[str, str] = {}
    tidy = {name: " ".join(re.sub(r"[\x00-\x1f]", " ", name).split()) for name in dict.fromkeys(names)}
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


def from_whole_numbers(path: Path, spans: Sequence[Span], target: Target, decimals: bool) -> Segmentation:
    """From spans without a unit. 2 is a frame and, with `decimals`, 2.0 a second, unless only the other fits."""
    if target.clock is None or target.frames is None:
        return (from_seconds if decimals and target.clock else from_counts)(path, spans, target)
    last = min(max(end for _, end, _ in spans), 1e9)
    as_seconds = int(target.clock.frames(last))
    nearer = abs(as_seconds - target.frames) <= abs(last - target.frames)
    if decimals and nearer:
        return from_seconds(path, spans, target)
    if 4 * last < target.frames <= 2 * as_seconds and target.clock.frames(last - 1) <= target.frames:
        note(f"{path.name}: its spans fit the recording as seconds, not as frames, and are read so")
        return from_seconds(path, spans, target)
    return from_counts(path, spans, target)
