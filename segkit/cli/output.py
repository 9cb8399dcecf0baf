"""Results go to stdout; progress, notes and errors to stderr."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Any

import typer
from typer.core import TyperGroup

from segkit.core.errors import SegkitError, UsageError
from segkit.core.notes import SegkitWarning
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
    """Shows notes as they come, and turns an error that users can act on into one line and an exit code."""

    def invoke(self, ctx: Any) -> Any:
        with warnings.catch_warnings(action="default", category=SegkitWarning):
            warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
            try:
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


def console() -> "Console":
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


@contextmanager
def progress(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A function of the work done and its total. It draws a bar from its first call, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeRemainingColumn())
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(unit)

    def update(done: int, total: int) -> None:
        bar.start()
        bar.update(task, completed=done, total=total)

    try:
        yield update
    finally:
        bar.stop()
