"""Commands that compare, score and draw results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from segkit.cli.options import Db, Force, FormatOption, LabelChoice, Protocol, grouped, text
from segkit.cli.output import Format, show, tell_written
from segkit.formats.files import check_output

By = Annotated[str, text("KEY[,KEY]", "The parameters to tabulate.")]


def compare(
    by: By = "",
    where: Annotated[list[str] | None, text("KEY=VALUE", "Only runs with this value. Repeatable.")] = None,
    metric: Annotated[str | None, text("NAME", "What to rank by. Default: mof, or phase_accuracy.")] = None,
    protocol: Protocol = None,
    per_activity: Annotated[bool, Option("--per-activity", help="Add the metric for each activity.")] = False,
    plot: Annotated[Path | None, text("FILE", "Draw the metric against the first key: .png, .pdf or .svg.")] = None,
    force: Force = False,
    db: Db = None,
    form: FormatOption = Format.table,
) -> None:
    """Tabulate the complete runs, averaging over seeds and nothing else."""
    from segkit.experiments import comparing
    from segkit.experiments.config import assignments
    from segkit.reports import comparison_plot, style
    from segkit.reports.comparison import comparison_csv, comparison_grid, comparison_json
    from segkit.store.store import Store

    conditions = assignments(where or [], "--where")
    if plot:
        check_output(plot, style.PICTURE_SUFFIXES, force)
    with Store(db) as store:
        found = comparing.compare(store, _keys(by), conditions, None, protocol, metric, per_activity)
    if form == Format.json:
        show(form, comparison_json(found))
    else:
        show(form, None, comparison_csv(found) if form == Format.csv else comparison_grid(found))
    if plot:
        style.save(comparison_plot.comparison_figure(found), plot)
        tell_written([plot])


@grouped
def score(
    prediction: Annotated[Path, Argument(help="A label file, or a folder of them.")],
    truth: Annotated[Path, Argument(help="The same, with the same names.")],
    choice: LabelChoice,
    protocol: Protocol = None,
    fps: Annotated[float | None, text("F", "Frames a second, for files that count time and do not say.")] = None,
    background: Annotated[str | None, text("LABEL", "The true label that cte and asot set apart, such as -1.")] = None,
    activity: Annotated[str | None, text("REGEX", "Finds the activity in a name. Default: the subfolder.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Score any tool's predictions."""
    from segkit.experiments.outside import score_files
    from segkit.reports.scores import score_grid

    protocol = protocol or "tsa"
    scores, count = score_files(prediction, truth, protocol, fps, background, activity, choice.options)
    grid = score_grid("protocol", {protocol: scores}, list(scores), f"{count} recording{'s' * (count > 1)}")
    show(form, {"protocol": protocol, "videos": count, **scores}, grid)


def plot(
    run: Annotated[int, Argument(help="The run's id.")],
    output: Annotated[Path | None, text("FILE", ".png, .pdf or .svg. Default: run-RUN.png.", "-o", "--output")] = None,
    videos: Annotated[str, text("GLOB", "Only recordings with such names.")] = "*",
    most: Annotated[int, Option(min=1, max=50, metavar="N", help="How many recordings to draw.")] = 4,
    force: Force = False,
    db: Db = None,
) -> None:
    """Draw a run's timelines, similarity matrices and loss curves."""
    from segkit.experiments.inspecting import before_and_after, drawable
    from segkit.experiments.scoring import result
    from segkit.reports import run_plots, style
    from segkit.store.store import Store

    output = output or Path(f"run-{run}.png")
    check_output(output, style.PICTURE_SUFFIXES, force)
    with Store(db) as store:
        found = result(store, run)
    outcomes = drawable(found, videos.split(","), most)
    style.save(run_plots.run_figure(found.run, outcomes, before_and_after(found, outcomes)), output)
    tell_written([output])


def report(
    output: Annotated[Path, text("FILE.html", "The page to write.", "-o", "--output")],
    runs: Annotated[list[int] | None, Argument(metavar="[RUN]...", help="Default: all.", show_default=False)] = None,
    by: By = "",
    force: Force = False,
    db: Db = None,
) -> None:
    """Write one self-contained page of tables and pictures."""
    from segkit.reports.report import write_report
    from segkit.store.store import Store

    check_output(output, (".html", ".htm"), force)
    with Store(db) as store:
        write_report(store, runs or [], _keys(by), output)
    tell_written([output])


def _keys(by: str) -> list[str]:
    from segkit.experiments.config import tidy_key

    return [tidy_key(key) for key in by.split(",") if key.strip()]
