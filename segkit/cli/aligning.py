"""`segkit align`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segkit.cli.delivering import deliver, destination
from segkit.cli.options import (
    BenchOptions,
    DataOptions,
    ExportOptions,
    Force,
    FormatOption,
    Gamma,
    LabelChoice,
    MethodOptions,
    ReadOptions,
    given,
    grouped,
    text,
)
from segkit.cli.output import Format, show, tell, tell_written
from segkit.cli.segmenting import Inputs, loader_of
from segkit.cli.training import bench_of, show_result
from segkit.core.errors import UsageError
from segkit.formats.files import check_output, guard_outputs
from segkit.reports.grid import Grid

if TYPE_CHECKING:
    from segkit.align.models import Model

app = typer.Typer(help="Align recordings of one action in time.", no_args_is_help=True)
Band = Annotated[int | None, text("FRAMES", "Keep the path this close to the diagonal.")]


@dataclass
class MatchOptions:
    model: Annotated[Path | None, text("MODEL", "From `align train -o`. Default: match the features.", "--model")] = (
        None
    )
    activity: Annotated[str | None, text("NAME", "Whose model, if the file has several.")] = None
    band: Band = None
    subsequence: Annotated[bool, typer.Option("--subsequence", help="Find the shorter within the longer.")] = False

    def loaded(self) -> "Model | None":
        from segkit.align.models import load

        return load(self.model, self.activity) if self.model else None


@app.command()
@grouped
def train(
    data: DataOptions,
    how: MethodOptions,
    where: BenchOptions,
    gamma: Gamma = None,
    output: Annotated[
        Path | None, text("MODEL", "Save the model of each activity in this file.", "-o", "--output")
    ] = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Learn an embedding without labels, score it beside a clock and the raw features, and record the run."""
    from segkit.align.models import save_models

    params = given(data, how) | {"task": "align"} | ({} if gamma is None else {"gamma": gamma})
    bench = bench_of(where, params)
    if output:
        guard_outputs([output], force, [*bench.inputs(params), *filter(None, [data.config])])
    result = bench.train(params)
    if output and result.models and result.run.status != "collapsed":
        save_models(result.models, output)
        tell_written([output])
    show_result(result, form)
    if output and not result.models:
        tell(f"error: method {result.run.params['method']} has no model that segkit can save; {output} is not written")
        raise typer.Exit(1)


@app.command()
@grouped
def pair(
    first: Annotated[Path, typer.Argument(metavar="A", help="A feature file or a video.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
    match: MatchOptions,
    reading: ReadOptions,
    output: Annotated[Path | None, text("FILE", ".csv, .json, a picture, or .mp4 in step.", "-o", "--output")] = None,
    plot: Annotated[Path | None, text("FILE", "Draw the path: .png, .pdf or .svg.")] = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Match each frame of A with one of B."""
    from segkit.align import pairs
    from segkit.reports.pairings import SUFFIXES, pairing_grid, pairing_json, write_pairing
    from segkit.video.decoding import is_video

    outputs = [path for path in (output, plot) if path]
    for path in outputs:
        check_output(path, SUFFIXES, force, [first, second, *filter(None, [match.model])])
        if path.suffix.lower() == ".mp4" and not (is_video(first) and is_video(second)):
            raise UsageError(f"{path}: showing two recordings side by side needs both to be videos")
    model = match.loaded()
    loader = loader_of(reading, model.encoder if model else None)
    a, b = (pairs.embedded(loader.read(path), model) for path in (first, second))
    found = pairs.pair(a, b, match.band, match.subsequence, weigh=model is None)
    show(form, pairing_json(found), pairing_grid(found, most=20 if form == Format.table else None))
    for path in outputs:
        write_pairing(path, found, (first, second))
        tell_written([path])


@app.command()
@grouped
def transfer(
    reference: Annotated[Path, typer.Argument(help="The recording that has labels.")],
    targets: Inputs,
    labels: Annotated[Path, text("FILE", "The reference's labels.")],
    match: MatchOptions,
    export: ExportOptions,
    reading: ReadOptions,
    choice: LabelChoice,
) -> None:
    """Carry one recording's segments onto others."""
    from segkit.align import pairs
    from segkit.datasets.pairing import with_truth
    from segkit.finding import find_inputs
    from segkit.formats.labels.segment_files import Annotation
    from segkit.formats.labels.spans import Target
    from segkit.label_files import labels_of

    files, model = find_inputs(targets), match.loaded()
    where, loader = (
        destination(export, files, [reference, labels, *filter(None, [match.model])]),
        loader_of(reading, model.encoder if model else None, choice),
    )
    known = pairs.embedded(loader.read(reference), model)
    known = with_truth(
        known,
        labels_of(labels, Target(reference.absolute().as_posix(), known.frames, known.clock), loader.options),
        strictly=True,
    )
    others = [pairs.embedded(replace(loader.read(path), name=name), model) for name, path in files.items()]
    carried = (pairs.transfer(known, other, match.band, match.subsequence, weigh=model is None) for other in others)
    deliver(list(map(Annotation.of, others, carried)), export, where)


@app.command()
@grouped
def average(
    inputs: Inputs,
    output: Annotated[Path, text("FILE", ".npy, .csv, .tsv or .txt.", "-o", "--output")],
    reading: ReadOptions,
    gamma: Annotated[float, typer.Option(metavar="G", help="Soft-DTW's smoothing.")] = 1.0,
    weights: Annotated[str | None, text("W1,W2", "One for each input. Default: equal.")] = None,
    length: Annotated[int | None, text("FRAMES", "Default: the inputs' mean length.")] = None,
    band: Band = None,
    force: Force = False,
    form: FormatOption = Format.table,
) -> None:
    """Write the soft-DTW barycenter of several recordings."""
    from segkit.align.warping.averaging import barycenter
    from segkit.core.channels import first_channels, in_one_order
    from segkit.finding import find_inputs
    from segkit.formats.recordings.writing import WRITTEN_SUFFIXES, write_features

    try:
        shares = [float(weight) for weight in weights.split(",")] if weights else None
    except ValueError as error:
        raise UsageError(f"--weights takes numbers with commas between, not '{weights}'") from error
    files, loader = find_inputs(inputs).values(), loader_of(reading)
    check_output(output, WRITTEN_SUFFIXES, force, files)
    recordings = in_one_order([loader.read(path) for path in files])
    centre = barycenter([one.series.features for one in recordings], gamma, shares, length=length, band=band)
    write_features(output, centre, channels=first_channels(recordings))
    about = {"output": str(output), "inputs": len(files), "frames": len(centre), "dims": centre.shape[1]}
    show(form, about, Grid(list(about), [list(about.values())]))
