"""Results go to stdout; progress, notes and errors to stderr."""

import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup

from segkit.core.errors import SegkitError, UsageError
from segkit.core.notes import SegkitWarning
from segkit.core.progress import watching
from segkit.reports.grid import Grid, plain

if TYPE_CHECKING:
    from rich.console import Console


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


class Reporting(TyperGroup):
    """Shows notes and progress, and turns an error that users can act on into one line and an exit code."""

    def invoke(self, ctx: Any) -> Any:
        with warnings.catch_warnings(action="default", category=SegkitWarning), closing(_Bars()) as bars:
            warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
            try:
                with watching(bars.update):
                    return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (SegkitError, OSError, MemoryError) as error:
                tell(f"error: {str(error) or 'out of memory'}")
                raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error
            except KeyboardInterrupt as error:
                tell("interrupted")
                raise typer.Exit(130) from error


def tell(text: str) -> None:
    print(plain(text), file=sys.stderr)


def tell_written(paths: Sequence[object]) -> None:
    tell(f"wrote {paths[0]}" + f" and {len(paths) - 1} more" * (len(paths) > 1))


def console() -> Console:
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else 400, highlight=False)


def show(form: Format, data: Any, *grids: Grid) -> None:
    """Print `data` as JSON, or the grids in another form."""
    if form == Format.json:
        print(json.dumps(data, indent=2))
        return
    for i, grid in enumerate(grids):
        print(end="\n" if i else "")
        if form == Format.table:
            console().print(grid.terminal())
        else:
            print(getattr(grid, form)(), end="")


class _Bars:
    """A bar on stderr for each unit of unfinished work, if stderr is a terminal."""

    def __init__(self) -> None:
        self._display: Any = None
        self._tasks: dict[str, Any] = {}

    def update(self, unit: str, done: int, total: int) -> None:
        if done >= total and unit in self._tasks:
            self._display.remove_task(self._tasks.pop(unit))
            if not self._tasks:
                self.close()
        elif done < total and sys.stderr.isatty():
            self._display = self._display or self._open()
            if unit not in self._tasks:
                self._tasks[unit] = self._display.add_task(plain(unit))
            self._display.update(self._tasks[unit], completed=done, total=total)

    def close(self) -> None:
        if self._display:
            self._display.stop()
        self._display, self._tasks = None, {}

    def _open(self) -> Any:
        from rich import progress
        from rich.console import Console

        name = progress.TextColumn("{task.description}", markup=False)
        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), name, progress.TimeRemainingColumn())
        display = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        display.start()
        return display
