"""`segkit segment` and `segkit extract`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segkit.cli.options import ExportOptions, Force, ReadOptions, grouped, text
from segkit.cli.output import Format, console, show, tell, tell_written
from segkit.core.errors import InputError, UsageError
from segkit.core.progress import advance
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
    where = destination(export, files)
    found: list[Annotation] = []
    groups = [list(files)] if together else [[name] for name in files]
    for done, names in enumerate(groups, 1):
        try:
            recordings = [reader.read(files[name]) for name in names]
            found += map(annotation, names, [files[name] for name in names], segment_recordings(recordings, *request))
        except InputError as error:  # the other inputs go on
            tell(f"error: {error}")
        advance("inputs", done, len(groups))
    if found:
        deliver(found, export, where)
    if len(found) < len(files):
        raise typer.Exit(1)


@grouped
def extract(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="Videos, or folders of them or of frames.")],
    output: Annotated[Path, text("DIR", "Where to write a file for each.", "-o", "--output")],
    reading: ReadOptions,
    kind: Annotated[str, text("TYPE", "npy (the default), txt, or csv or tsv with a time column.", "--as")] = "npy",
    force: Force = False,
) -> None:
    """Write videos' features, a row for every frame. Frames that were not sampled repeat the nearest row."""
    import numpy as np

    from segkit.formats.features import WRITTEN_SUFFIXES, write_features
    from segkit.formats.files import check_output
    from segkit.reading import find_inputs

    reader, files = reader_of(reading), find_inputs(videos)
    paths = [output / f"{name}.{kind.lower().lstrip('.')}" for name in files]
    for path in paths:
        check_output(path, WRITTEN_SUFFIXES, force, files.values())
    for done, (source, path) in enumerate(zip(files.values(), paths, strict=True), 1):
        found = reader.read(source)
        rows = np.repeat(found.series.features, np.diff(found.row_edges), axis=0)
        write_features(path, rows, found.clock.seconds(np.arange(len(rows))) if found.clock else None)
        advance("videos", done, len(paths))
    tell_written(paths)


def annotation(name: str, source: Path, found: "Segmentation") -> "Annotation":
    from segkit.formats.segment_files import Annotation
    from segkit.video.decoding import is_video

    return Annotation(name, found, source if is_video(source) else None)


def reader_of(options: ReadOptions, model: "Model | None" = None) -> "Reader":
    """The reader that the options describe. Videos are encoded as the `model`'s were, unless an encoder is named."""
    from segkit.reading import Reader, build_encoder

    typed = {key: value for key, value in vars(options).items() if value is not None}
    encoding = {"encoder": typed.pop("encoder")} if "encoder" in typed else dict(model.encoder if model else {})
    if "budget" in encoding:
        typed.setdefault("budget", encoding.pop("budget"))
    if typed.keys() & {"sets", "device"} or encoding:
        from segkit.experiments.config import assignments

        encoding |= assignments(typed.pop("sets", []), "--set")
        typed["encoder"] = build_encoder(encoding, typed.pop("device", "auto"))
    return Reader(**typed)


def destination(export: ExportOptions, files: Mapping[str, Path], others: Sequence[Path] = ()) -> "Destination | None":
    from segkit.reports.exports import Destination
    from segkit.video.decoding import is_video

    if export.clips and not all(map(is_video, files.values())):
        raise UsageError("--clips cuts videos, and an input is a feature file")
    inputs = [*files.values(), *others]
    if export.kind and not export.output:
        raise UsageError("--as chooses the type of file for -o; to print in another form, pass --format")
    return Destination.of(export.output, export.kind, list(files), export.force, inputs) if export.output else None


def deliver(found: Sequence["Annotation"], export: ExportOptions, where: "Destination | None") -> None:
    """Print the segments and write them, so that if either fails, as a closed pipe does, the other is still done."""
    from segkit.video.rendering import write_clips

    try:
        _print(found, export)
    finally:
        if where:
            tell_written(where.write(found))
        for one in found:
            if export.clips and one.media:
                tell_written(write_clips(one.media, one.segmentation, export.clips, one.name, export.force))


def _print(found: Sequence["Annotation"], export: ExportOptions) -> None:
    from segkit.formats.segment_files import annotation_records, segment_rows
    from segkit.reports.timeline import segment_grid, timeline

    if export.form == Format.table:
        terminal = console()
        for one in found:
            terminal.print(segment_grid(one).terminal(), timeline(one, min(terminal.width, 100)), "", sep="\n")
    else:
        show(export.form, annotation_records(found), Grid(*segment_rows(found)))
