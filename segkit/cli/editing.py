"""`segkit edit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from segkit.cli.options import LabelChoice, ReadOptions, grouped, text
from segkit.cli.segmenting import Inputs, SegmentOptions, loader_of


@grouped
def edit(
    inputs: Inputs,
    asked: SegmentOptions,
    reading: ReadOptions,
    choice: LabelChoice,
    output: Annotated[Path | None, text("FILE", "The edits. Default: INPUT.segkit.json.", "-o", "--output")] = None,
    model: Annotated[Path | None, text("FILE", "Start from a saved model's result.")] = None,
    unconfirmed: Annotated[
        bool, Option("--unconfirmed", help="The --labels are a prediction, which may change.")
    ] = False,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="The port. 0 takes any free one.")] = 0,
    browser: Annotated[bool, Option(help="Open a browser.")] = True,
) -> None:
    """Correct segments in a browser. Every change is saved, and a refit carries it to the rest."""
    from segkit.editor import launching
    from segkit.model import load

    request, known = asked.request(reading), load(model) if model else None
    options = vars(request) | vars(loader_of(reading, known.encoding if known else None, choice).options)
    launching.edit(
        inputs, output, model=known, confirmed=not unconfirmed, port=port, browser=browser,
        announce=lambda line: print(line, flush=True), **options,
    )  # fmt: skip
