"""`segkit align`."""

from pathlib import Path
from typing import Annotated

import typer

from segkit.cli import matching
from segkit.cli.options import (
    BenchOptions,
    DataOptions,
    Force,
    FormatOption,
    Gamma,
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

app = typer.Typer(help="Align recordings of one action in time.", no_args_is_help=True)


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


for command in (matching.pair, matching.transfer, matching.find, matching.timing):
    app.command()(command)


@app.command()
@grouped
def average(
    inputs: Inputs,
    output: Annotated[Path, text("FILE", ".npy, .csv, .tsv or .txt.", "-o", "--output")],
    reading: ReadOptions,
    gamma: Annotated[float, typer.Option(metavar="G", help="Soft-DTW's smoothing.")] = 1.0,
    weights: Annotated[str | None, text("W1,W2", "One for each input. Default: equal.")] = None,
    length: Annotated[int | None, text("FRAMES", "Default: the inputs' mean length.")] = None,
    band: matching.Band = None,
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
