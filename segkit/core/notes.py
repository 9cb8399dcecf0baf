"""Remarks about a result, such as trimmed labels, from code that must not print."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

COLLAPSED = "the embedding has collapsed"
"""How the note starts that makes a run unfit for comparison."""

_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class SegkitWarning(UserWarning):
    """A note that no run was collecting."""


def note(text: str) -> None:
    """Record `text` with the current run, or warn when there is none."""
    notes = _collected.get()
    if notes is None:
        warnings.warn(text, SegkitWarning, stacklevel=2)
    elif text not in notes:
        notes.append(text)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    """Gather the notes made inside the block."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
