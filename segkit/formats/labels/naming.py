"""Matching the name that a label file gives a recording with that recording's path."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath


class Names:
    """Names or paths, among which one is looked up in constant time."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self._by_ending: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            for ending in _endings(_parts(name)):
                self._by_ending.setdefault(ending, []).append(place)

    def find(self, wanted: str) -> int | None:
        """The place of the name whose end is most like that of `wanted`; None if none is, or two are equally."""
        theirs = _parts(wanted)
        candidates = {place for ending in _endings(theirs) for place in self._by_ending.get(ending, ())}
        fits = {place: fit for place in candidates if wanted and (fit := _fit(_parts(self.names[place]), theirs))}
        best = max(fits.values(), default=None)
        winners = [place for place, fit in fits.items() if fit == best]
        return winners[0] if len(winners) == 1 else None


def _parts(name: str) -> list[str]:
    """The parts of a path, last first."""
    return re.split(r"[/\\]", name.casefold())[::-1]


def _endings(parts: list[str]) -> set[str]:
    return {parts[0], PurePosixPath(parts[0]).stem}


def _fit(ours: list[str], theirs: list[str]) -> tuple[int, ...]:
    """How well two paths end alike: the parts they share, then equal extensions, then all of ours. Empty if not."""
    if ours[0] not in _endings(theirs) and theirs[0] not in _endings(ours):
        return ()
    folders = next((i for i, (a, b) in enumerate(zip(ours[1:], theirs[1:], strict=False)) if a != b), None)
    if folders is None:  # one is the end of the other
        return min(len(ours), len(theirs)), ours[0] == theirs[0], len(ours) <= len(theirs)
    return 1 + folders, False, False
