"""How far long work has come, from code that must not print."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def advance(unit: str, done: int, total: int) -> None:
    if watcher := _watcher.get():
        watcher(unit, done, total)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Have `watcher` called with a unit, how many are done and their total, by the work inside the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
