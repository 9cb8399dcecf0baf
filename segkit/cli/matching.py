"""The `segkit align` commands that match recordings: `pair`, `transfer`, `find` and `timing`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from segkit.cli.delivering import deliver, destination, write_all
from segkit.cli.options import ExportOptions, Force, FormatOption, LabelChoice, ReadOptions, grouped, text
from segkit.cli.output import Format, show, tell_written
from segkit.cli.segmenting import loader_of
from segkit.core.errors import UsageError
from segkit.formats.files import check_output

Band = Annotated[int | None, text("FRAMES", "Keep the path this close to the diagonal.")]
MinMatch = Annotated[float | None, text("M", "The least match, from 0 to 1, of what belongs. Default: 0.5.")]
Targets = Annotated[list[Path], typer.Argument(metavar="TARGET...", help="Feature files, videos, or folders of them.")]
Output = Annotated[Path | None, text("FILE", ".csv, .json, a picture, or .mp4 in step.", "-o", "--output")]
Plot = Annotated[Path | None, text("FILE", "A picture as well: .png, .pdf or .svg.")]
ModelFile = Annotated[Path | None, text("MODEL", "From `align train -o`. Default: match the features.", "--model")]


@dataclass
class MatchOptions:
    model: ModelFile = None
    activity: Annotated[str | None, text("NAME", "Whose model, if the file has several.")] = None
    band: Band = None
    subsequence: Annotated[bool, typer.Option("--subsequence", help="Find the shorter within the longer.")] = False
    partial: Annotated[bool, typer.Option("--partial", help="The recordings share only a part.")] = False
    min_match: MinMatch = None

    def arguments(self, reading: ReadOptions, choice: LabelChoice | None = None) -> dict[str, Any]:
        """The options of `align.pair` that these stand for."""
        from segkit.align.models import load

        if self.activity and not self.model:
            raise UsageError("--activity chooses among the models in a file, so it needs --model")
        model = load(self.model, self.activity) if self.model else None
        own = {name: value for name, value in vars(self).items() if name != "activity"}
        return own | {"model": model} | vars(loader_of(reading, model.encoder if model else None, choice).options)


@grouped
def pair(
    first: Annotated[Path, typer.Argument(metavar="A", help="A feature file or a video.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
    match: MatchOptions,
    reading: ReadOptions,
    output: Output = None,
    plot: Plot = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Match each frame of A with one of B, and say how well they match."""
    from segkit import align
    from segkit.reports.pairings import pairing_grid, pairing_json

    outputs = _checked([output, plot], force, [first, second], [match.model])
    found = align.pair(first, second, **match.arguments(reading))
    if form == Format.json:
        show(form, pairing_json(found))
    else:
        show(form, None, pairing_grid(found, most=20 if form == Format.table else None))
    for path in outputs:
        found.save(path)
        tell_written([path])


@grouped
def transfer(
    reference: Annotated[Path, typer.Argument(help="The recording that has labels.")],
    targets: Targets,
    labels: Annotated[Path, text("FILE", "The reference's labels.")],
    match: MatchOptions,
    export: ExportOptions,
    reading: ReadOptions,
    choice: LabelChoice,
) -> None:
    """Carry one recording's segments onto others. Those that do not match it are labelled `unknown`."""
    from segkit import align
    from segkit.finding import find_inputs
    from segkit.formats.labels.segment_files import Annotation
    from segkit.reading import InputOptions

    files = find_inputs(targets)
    where = destination(export, files, [reference, labels, *filter(None, [match.model])])
    options = match.arguments(reading, choice)
    loader = InputOptions(**{name: options[name] for name in options.keys() - vars(match).keys()}).loader
    others = [replace(loader.read(path), name=name) for name, path in files.items()]
    deliver(
        list(map(Annotation.of, others, align.transfer(reference, labels, others, **options), strict=True)),
        export,
        where,
    )


@grouped
def find(
    query: Annotated[Path, typer.Argument(help="A short example: a feature file or a video.")],
    recording: Annotated[Path, typer.Argument(help="Where to look for it.")],
    export: ExportOptions,
    reading: ReadOptions,
    min_match: MinMatch = None,
) -> None:
    """List every occurrence of a short example in a long recording."""
    from segkit import align
    from segkit.align.searching import as_segments
    from segkit.formats.labels.segment_files import Annotation
    from segkit.reports.pairings import occurrence_grid

    where, loader = destination(export, {recording.stem: recording}, [query]), loader_of(reading)
    searched = loader.read(recording)
    found = align.find(query, searched, min_match, **vars(loader.options))
    records = [{key: value for key, value in asdict(one).items() if value is not None} for one in found]
    try:
        show(export.form, records, occurrence_grid(found, query.stem, searched))
    finally:
        write_all([Annotation(recording.stem, as_segments(found, query.stem, searched), searched)], export, where)


@grouped
def timing(
    reference: Annotated[Path, typer.Argument(help="The recording that sets the pace.")],
    targets: Targets,
    match: MatchOptions,
    reading: ReadOptions,
    choice: LabelChoice,
    labels: Annotated[Path | None, text("FILE", "The reference's labels, to compare its phases.")] = None,
    output: Output = None,
    plot: Plot = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Tell where each target is ahead of the reference or behind it."""
    from segkit import align
    from segkit.finding import find_inputs
    from segkit.reports.timings import timing_grid, timing_json

    outputs = _checked([output, plot], force, [reference, *find_inputs(targets).values()], [labels, match.model])
    found = align.timing(reference, targets, labels, **match.arguments(reading, choice))
    show(form, timing_json(found), timing_grid(found, most=12 if form == Format.table else None))
    for path in outputs:
        found.save(path)
        tell_written([path])


def _checked(
    outputs: Sequence[Path | None], force: bool, recordings: list[Path], others: Sequence[Path | None]
) -> list[Path]:
    """The outputs that were asked for, which must be fit to write before the work starts."""
    from segkit.reading import is_video_source
    from segkit.reports.pairings import SUFFIXES

    for path in filter(None, outputs):
        check_output(path, SUFFIXES, force, [*recordings, *filter(None, others)])
        if path.suffix.lower() == ".mp4" and not all(map(is_video_source, recordings)):
            raise UsageError(f"{path}: showing recordings in step needs all of them to be videos")
    return list(filter(None, outputs))
