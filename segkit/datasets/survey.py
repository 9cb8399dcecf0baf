"""Where a dataset is, and which of its recordings a run takes."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from segkit.core.contracts import Dataset
from segkit.core.errors import InputError, UsageError, unknown
from segkit.core.recording import Entry, Recording


def locate(name: str, root: Path | str | None) -> Path:
    """`root`, else $SEGKIT_DATA/`name`, else ./data/`name`; absolute, so that workers find it too."""
    return Path(root or Path(os.environ.get("SEGKIT_DATA") or "data", name)).expanduser().absolute()


def select(
    entries: list[Entry], activities: Sequence[str], videos: Sequence[str], exclude: Sequence[str]
) -> list[Entry]:
    """The entries of those activities whose names match one of `videos` and none of `exclude`. Empty means all."""
    known = sorted({entry.activity for entry in entries})
    wanted = {activity.casefold() for activity in activities}
    if strange := wanted - {activity.casefold() for activity in known}:
        raise unknown("activity", min(strange), known)

    chosen = [entry for entry in entries if not wanted or entry.activity.casefold() in wanted]
    chosen = [entry for entry in chosen if matches(entry.name, videos or ["*"]) and not matches(entry.name, exclude)]
    if not chosen:
        raise UsageError(f"no recording is selected. The names are like: {', '.join(e.name for e in entries[:5])}")
    return chosen


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name.casefold(), glob.casefold()) or name == glob for glob in globs)


def load_checked(dataset: Dataset, entry: Entry, needs_labels: bool) -> Recording:
    """Load a recording. One without labels among labelled ones is an error, or averages would cover fewer."""
    if needs_labels and not entry.labelled:
        raise InputError(f"{entry.name}: no label file, though other recordings have one")
    return dataset.load(entry)
