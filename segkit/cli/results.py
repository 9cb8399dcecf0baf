"""Commands that compare, score and draw results."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from segkit.cli.options import Db, Force, FormatOption, LabelChoice, Protocol, grouped, text
from segkit.cli.output import Format, show, tell_written
from segkit.formats.files import check_output

By = Annotated[str, text("KEY[,KEY]", "The parameters to tabulate.")]
Where = Annotated[list[str] | None, text("KEY=VALUE", "Only runs with this value. Repeatable.")]


def compare(
    by: By = "",
    where: Where = None,
    metric: Annotated[str | None, text("NAME", "What to rank by. Default: mof, or phase_accuracy.")] = None,
    protocol: Protocol = None,
    per_activity: Annotated[bool, Option("--per-activity", help="Add the metric for each activity.")] = False,
    plot: Annotated[Path | None, text("FILE", "Draw the metric against the first key: .png, .pdf or .svg.")] = None,
    force: Force = False,
    db: Db = None,
    form: FormatOption = Format.table,
) -> None:
    """Tabulate the complete runs, averaging over seeds and nothing else."""
    from segkit.bench import Bench
    from segkit.reports.comparison import comparison_csv, comparison_grid, comparison_json
    from segkit.reports.style import PICTURE_SUFFIXES

    if plot:
        check_output(plot, PICTURE_SUFFIXES, force)
    found = Bench(db).comparison(by, _conditions(where), protocol=protocol, metric=metric, per_activity=per_activity)
    if form == Format.json:
        show(form, comparison_json(found))
    else:
        show(form, None, comparison_csv(found) if form == Format.csv else comparison_grid(found))
    if plot:
        Bench(db).plot_comparison(found, plot, force)
        tell_written([plot])


def table(
    metrics: Annotated[str, text("A,B", "Default: mof, iou and f1, or the alignment scores.")] = "",
    where: Where = None,
    protocol: Protocol = None,
    db: Db = None,
    form: FormatOption = Format.table,
) -> None:
    """Print a paper's table: methods as rows, datasets and metrics as columns, and the best in bold."""
    from segkit.bench import Bench
    from segkit.reports.paper import paper_grid

    records = Bench(db).table_records(metrics, _conditions(where), protocol)
    show(form, records, paper_grid(records))


@grouped
def score(
    prediction: Annotated[Path, Argument(help="A label file, or a folder of them.")],
    truth: Annotated[Path, Argument(help="The same, with the same names.")],
    choice: LabelChoice,
    protocol: Protocol = None,
    fps: Annotated[float | None, text("F", "Frames a second, for files that count time and do not say.")] = None,
    background: Annotated[str | None, text("LABEL", "The true label that cte and asot set apart, such as -1.")] = None,
    activity: Annotated[str | None, text("REGEX", "Finds the activity in a name. Default: the subfolder.")] = None,
    partial: Annotated[bool, Option("--partial", help="Score only the frames that the truth labels.")] = False,
    only_predicted: Annotated[bool, Option("--only-predicted", help="Leave out recordings without one.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Score any tool's predictions."""
    from segkit.experiments import outside
    from segkit.reports.scores import score_grid

    asked: dict[str, Any] = {
        "background": background,
        "activity": activity,
        "partial": partial,
        "only_predicted": only_predicted,
    }
    found = outside.score(prediction, truth, protocol, fps=fps, **asked, **vars(choice))
    title = f"{found['videos']} recording{'s' * (found['videos'] > 1)}, {found['matching']}"
    show(form, found, score_grid("protocol", {found["protocol"]: found}, list(found)[3:], title))


def plot(
    run: Annotated[int, Argument(help="The run's id.")],
    output: Annotated[Path | None, text("FILE", ".png, .pdf or .svg. Default: run-RUN.png.", "-o", "--output")] = None,
    videos: Annotated[str, text("GLOB", "Only recordings with such names.")] = "*",
    most: Annotated[int, Option(min=1, max=50, metavar="N", help="How many recordings to draw.")] = 4,
    force: Force = False,
    db: Db = None,
) -> None:
    """Draw a run's timelines, similarity matrices and loss curves."""
    from segkit.bench import Bench

    output = output or Path(f"run-{run}.png")
    Bench(db).plot(run, output, videos, most, force)
    tell_written([output])


def report(
    output: Annotated[Path, text("FILE.html", "The page to write.", "-o", "--output")],
    runs: Annotated[list[int] | None, Argument(metavar="[RUN]...", help="Default: all.", show_default=False)] = None,
    by: By = "",
    force: Force = False,
    db: Db = None,
) -> None:
    """Write one self-contained page of tables and pictures."""
    from segkit.bench import Bench

    Bench(db).report(output, runs or [], by, force)
    tell_written([output])


def _conditions(where: list[str] | None) -> dict[str, list[str]]:
    from segkit.experiments.config import assignments

    pairs = assignments(where or [], "--where")
    return {key: [value for other, value in pairs if other == key] for key, _ in pairs}
