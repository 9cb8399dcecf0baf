"""Printing segments and writing them, for every command that gives some."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from segkit.cli.options import ExportOptions
from segkit.cli.output import Format, console, show, tell, tell_written
from segkit.core.errors import UsageError
from segkit.reports.grid import Grid

if TYPE_CHECKING:
    from segkit.formats.labels.segment_files import Annotation
    from segkit.reports.exports import Destination


def destination(export: ExportOptions, files: Mapping[str, Path], others: Sequence[Path] = ()) -> Destination | None:
    from segkit.formats.files import check_writable
    from segkit.reading import is_video_source
    from segkit.reports.exports import Destination

    if export.clips and not all(map(is_video_source, files.values())):
        raise UsageError("--clips cuts videos, and an input is a feature file")
    if export.clips:
        check_writable(export.clips)
    inputs = [*files.values(), *others]
    if export.kind and not export.output:
        raise UsageError("--as chooses the type of file for -o; to print in another form, pass --format")
    return Destination.of(export.output, export.kind, list(files), export.force, inputs) if export.output else None


def deliver(found: Sequence[Annotation], export: ExportOptions, where: Destination | None, uncertain: int = 0) -> None:
    """Print the segments and write them, so that if either fails, as a closed pipe does, the other is still done."""
    try:
        if uncertain:
            _print_uncertain(found, export, uncertain)
        else:
            _print(found, export)
    finally:
        write_all(found, export, where)


def write_all(found: Sequence[Annotation], export: ExportOptions, where: Destination | None) -> None:
    """Write the files and clips that were asked for."""
    from segkit.video.rendering import write_clips

    if where:
        tell_written(where.write(found))
    for one in found:
        if export.clips and one.media:
            tell_written(write_clips(one.media, one.segmentation, export.clips, one.name, export.force))


def tell_absent(found: Sequence[Annotation], steps: Sequence[str]) -> None:
    from segkit.summaries import cycles

    for row in cycles({one.name: one.segmentation for one in found}, steps):
        if row["skipped"]:
            tell(f"note: {row['name']}, cycle {row['cycle']}: absent: {', '.join(row['skipped'])}")


def _print_uncertain(found: Sequence[Annotation], export: ExportOptions, count: int) -> None:
    from segkit.formats.labels.segment_files import segment_record

    doubtful = [(one.name, segment) for one in found for segment in one.segmentation.least_certain(count)]
    doubtful.sort(key=lambda pair: -pair[1].expected_errors)
    rows = [{"name": name, **segment_record(segment)} for name, segment in doubtful[:count]]
    columns = list(dict.fromkeys(key for row in rows for key in row))
    show(export.form, rows, Grid(columns, [[row.get(key) for key in columns] for row in rows], "To label next"))


def _print(found: Sequence[Annotation], export: ExportOptions) -> None:
    from segkit.formats.labels.segment_files import annotation_records, segment_rows
    from segkit.reports.style import palette
    from segkit.reports.timeline import segment_grid, timeline

    if export.form == Format.table:
        terminal, looks = console(), palette(one.segmentation for one in found)
        for one in found:
            terminal.print(segment_grid(one).terminal(), timeline(one, min(terminal.width, 100), looks), "", sep="\n")
    else:
        show(export.form, annotation_records(found), Grid(*segment_rows(found)))
