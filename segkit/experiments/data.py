"""The recordings that a run is given."""

import hashlib
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from segkit.core.errors import InputError, SegkitError, describe
from segkit.core.notes import collect_notes
from segkit.core.recording import Entry
from segkit.formats.files import digest
from segkit.registry.building import Component


@dataclass(frozen=True, eq=False)
class Data:
    dataset: Component
    root: Path
    entries: list[Entry]

    @cached_property
    def labelled(self) -> bool:
        return any(entry.labelled for entry in self.entries)

    @cached_property
    def activities(self) -> dict[str, str]:
        return {entry.name: entry.activity for entry in self.entries}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the recordings' names and contents, wherever they are kept."""
        listing = [[e.name, e.activity, e.split, e.transposed, self._all_contents[e.name]] for e in self.entries]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]

    def digests(self, entries: list[Entry]) -> dict[Path, str]:
        """The digest of each file that those recordings are read from."""
        held = ((entry, self._all_contents[entry.name]) for entry in entries if entry.files)
        return {Path(path): own[role] for entry, own in held if own for role, path in entry.files.items()}

    @cached_property
    def _all_contents(self) -> dict[str, Any]:
        with ThreadPoolExecutor() as threads:
            return dict(zip(self.activities, threads.map(self._contents, self.entries), strict=True))

    def units(self, by_activity: bool) -> list[list[Entry]]:
        """The groups of recordings that are worked on, recorded and resumed together."""
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(entry.activity if by_activity else entry.name, []).append(entry)
        return list(groups.values())

    def _contents(self, entry: Entry) -> object:
        try:
            if entry.files:
                return {role: digest(Path(path)) for role, path in sorted(entry.files.items())}
            with collect_notes():
                recording = self.dataset.instance.load(entry)
            arrays = [recording.series.features, *([recording.truth.labels] if recording.truth else [])]
            return [hashlib.sha256(array.copy(order="C").data).hexdigest() for array in arrays]
        except Exception:  # the recording fails, with its reason, when a worker loads it
            return None


def list_entries(dataset: Component, root: Path) -> list[Entry]:
    try:
        entries = list(dataset.instance.entries(root))
    except SegkitError:
        raise
    except Exception as error:
        raise SegkitError(f"dataset {dataset.name} cannot list {root}: {describe(error)}") from error
    if not entries:
        raise InputError(f"dataset {dataset.name} finds no recordings in {root}. Check --root")
    name, count = Counter(entry.name for entry in entries).most_common(1)[0]
    if count > 1:
        raise InputError(f"dataset {dataset.name} has {count} recordings called '{name}' in {root}. Rename them")
    return entries
