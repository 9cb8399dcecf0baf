"""`segkit segment`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segkit.cli.options import ExportOptions, ReadOptions, grouped, text
from segkit.cli.output import Format, console, progress, show, tell, tell_written
from segkit.core.errors import InputError, UsageError
from segkit.reports.grid import Grid

if TYPE_CHECKING:
    from segkit.align.models import Model
    from segkit.core.segmentation import Segmentation
    from segkit.formats.segment_files import Annotation
    from segkit.reading import Reader
    from segkit.reports.exports import Destination

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Feature files, videos, or folders of them.")]


@grouped
def segment(
    inputs: Inputs,
    export: ExportOptions,
    reading: ReadOptions,
    k: Annotated[str, text("N", "The number of different actions. Default: auto, an estimate.", "--k")] = "auto",
    together: Annotated[bool, typer.Option("--together", help="Use one set of labels for all inputs.")] = False,
    detail: Annotated[float, text("X", "2 for twice as many actions as estimated, 0.5 for half.")] = 1.0,
    min_frames: Annotated[int, text("N", "The shortest segment, in frames.")] = 1,
    min_seconds: Annotated[float, text("S", "The shortest segment, in seconds.")] = 0.0,
) -> None:
    """Split recordings into actions. Needs no labels."""
    from segkit.api import check_request, segment_recordings
    from segkit.reading import find_inputs

    if not (k.isdecimal() or k.lower() == "auto"):
        raise UsageError(f"--k takes a whole number or auto, not '{k}'")
    request = (int(k) if k.isdecimal() else None, detail, min_frames, min_seconds)
    check_request(*request)
    reader, files = reader_of(reading), find_inputs(inputs)
    where = destination(export, list(files), files.values())
    found: list[Annotation] = []
    groups = [list(files)] if together else [[name] for name in files]
    with progress("recordings") as update:
        for done, names in enumerate(groups, 1):
            try:
                recordings = [reader.read(files[name]) for name in names]
                found += map(annotation, names, map(files.__getitem__, names), segment_recordings(recordings, *request))
            except InputError as error:  # the other inputs go on
                tell(f"error: {error}")
            if len(groups) > 1:
                update(done, len(groups))
    if found:
        deliver(found, export, where)
    if len(found) < len(files):
        raise typer.Exit(1)


def annotation(name: str, source: Path, found: "Segmentation") -> "Annotation":
    from segkit.formats.segment_files import Annotation

    return Annotation(name, found)


def reader_of(options: ReadOptions, model: "Model | None" = None) -> "Reader":
    from segkit.reading import Reader

    return Reader(**vars(options))


def destination(export: ExportOptions, names: Sequence[str], inputs: Iterable[Path]) -> "Destination | None":
    from segkit.reports.exports import Destination

    if export.kind and not export.output:
        raise UsageError("--as chooses the type of file for -o; to print in another form, pass --format")
    return Destination.of(export.output, export.kind, names, export.force, inputs) if export.output else None


def deliver(found: Sequence["Annotation"], export: ExportOptions, where: "Destination | None") -> None:
    """Print the segments, then write them. Printing comes first, so that a file that fails loses nothing."""
    from segkit.formats.segment_files import annotation_records, segment_rows
    from segkit.reports.timeline import segment_grid, timeline

    if export.form == Format.table:
        terminal = console()
        for one in found:
            terminal.print(segment_grid(one).terminal(), timeline(one, min(terminal.width, 100)), "", sep="\n")
    else:
        show(export.form, annotation_records(found), Grid(*segment_rows(found)))
    if where:
        tell_written(where.write(found))
