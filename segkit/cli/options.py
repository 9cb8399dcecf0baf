"""Options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from segkit.cli.output import Format

if TYPE_CHECKING:
    pass


def text(metavar: str, about: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=about, show_default=False)


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the result.")]
Db = Annotated[Path | None, text("FILE", "The store. Default: $SEGKIT_DB, else ./experiments.db.")]
Force = Annotated[bool, Option("--force", help="Overwrite files that exist.")]
Sets = Annotated[
    list[str] | None, text("KEY=VALUE", "Any parameter; `segkit plugins` lists them. Repeatable.", "--set")
]
Protocol = Annotated[
    str | None,
    Option(metavar="NAME", help="Score as tsa, twfinch, cte, asot, asot-video or mstcn does.", parser=str.lower),
]
As = Annotated[
    str | None, text("TYPE", "csv, tsv, json, txt, npy, eaf, vtt, labelstudio, html, png, pdf or svg.", "--as")
]
Gamma = Annotated[str | None, text("G", "LAV's soft-DTW smoothing. Default: 0.1.")]
Encoder = Annotated[
    str | None, text("NAME", "For videos: dinov2-small, resnet-50, light, or a model's name or folder.")
]
Device = Annotated[str | None, text("NAME", "auto, cpu, cuda, ...: where frame encoders run, and LAV and TCC train.")]


@dataclass
class DataOptions:
    dataset: Annotated[str | None, text("NAME", "The adapter; `segkit datasets list` names them.")] = None
    root: Annotated[Path | None, text("DIR", "Its folder. Default: $SEGKIT_DATA/NAME, else ./data/NAME.")] = None
    granularity: Annotated[str | None, text("LEVEL", "50Salads' labels: mid, eval or high.")] = None
    activity: Annotated[str | None, text("A,B", "Only these activities.")] = None
    videos: Annotated[str | None, text("GLOB", "Only recordings with such names.")] = None
    exclude: Annotated[str | None, text("GLOB", "No recordings with such names.")] = None
    encoder: Encoder = None
    config: Annotated[Path | None, text("FILE.toml", "Parameters, which options and --set override.")] = None
    sets: Sets = None


@dataclass
class MethodOptions:
    method: Annotated[str | None, text("NAME", "What turns features into embeddings.")] = None
    seed: Annotated[str | None, text("N", "Default: 0.")] = None
    device: Device = None


@dataclass
class SegmentationOptions:
    loss: Annotated[str | None, text("NAME", "TSA's distance: kl, hellinger, cross-entropy, jensen-shannon.")] = None
    kernels: Annotated[str | None, text("A,B", "TSA's kernels. Default: temporal,semantic.")] = None
    window: Annotated[str | None, text("FRAMES", "The temporal kernel's window. Default: auto.")] = None
    bandwidth: Annotated[str | None, text("H", "The semantic kernel's h in exp(-(1 - cos) / h).")] = None
    clusterers: Annotated[str | None, text("A,B", "Default: kmeans,spectral,finch,twfinch.")] = None
    k: Annotated[str | None, text("K", "truth, mean, total, auto or a number. Default: truth, else auto.", "--k")] = (
        None
    )
    protocol: Protocol = None


@dataclass
class TaskOptions:
    task: Annotated[str | None, text("NAME", "segment (the default), guided or align.")] = None
    learners: Annotated[str | None, text("A,B", "For the guided task. Default: guided.")] = None
    supervision: Annotated[str | None, text("KIND", "Its labels: recordings (the default), start or moments.")] = None
    amount: Annotated[str | None, text("SHARE", "The share of recordings, frames or segments that is labelled.")] = None


@dataclass
class LabelChoice:
    tier: Annotated[str | None, text("NAME", "The tier of an ELAN file.")] = None
    subject: Annotated[str | None, text("NAME", "Whose behaviour, in a BORIS file or a table with subjects.")] = None
    category: Annotated[str | None, text("NAME", "The same for the behavioural category.")] = None
    unit: Annotated[str | None, text("UNIT", "frames or seconds: what a label file's whole numbers count.")] = None
    label_fps: Annotated[float | None, text("F", "The frame rate of a Label Studio project. Default: 24.")] = None


@dataclass
class ReadOptions:
    fps: Annotated[float | None, text("F", "Frames a second. It overrides a file's own times.")] = None
    encoder: Encoder = None
    budget: Annotated[int | None, text("N", "The most frames of a video to encode. Default: 3000.")] = None
    sets: Annotated[
        list[str] | None, text("KEY=VALUE", "An option of the encoder or the clusterer. Repeatable.", "--set")
    ] = None
    device: Device = None
    reader: Annotated[str | None, text("NAME", "The file's format, if it is not recognised.")] = None
    columns: Annotated[str | None, text("A,B", "The channels or tracked points, by name or position from 1.")] = None
    time_column: Annotated[str | None, text("NAME", "The column that gives the time, its position, or none.")] = None
    time_unit: Annotated[str | None, text("UNIT", "That column's unit: ns, us, ms, s, min, h or days.")] = None
    max_gap: Annotated[int | None, text("N", "Bridge up to N missing frames in a run. Default: about 50.")] = None
    min_likelihood: Annotated[float | None, text("P", "Below this, a point is missing. Default: the tracker's.")] = None
    decimal: Annotated[str | None, text("MARK", ". or , where a table's numbers read both ways.")] = None
    key: Annotated[str | None, text("NAME", "The array, sheet or animal, in a file that has several.")] = None
    transpose: Annotated[bool, Option("--transpose", help="The file's columns are the frames.")] = False


@dataclass
class ExportOptions:
    output: Annotated[Path | None, text("PATH", "A file, typed by its extension, or a folder.", "-o", "--output")] = (
        None
    )
    kind: As = None
    clips: Annotated[Path | None, text("DIR", "Cut each video into one MP4 a segment.")] = None
    force: Force = False
    form: FormatOption = Format.table


@dataclass
class BenchOptions:
    jobs: Annotated[int | None, text("N", "Worker processes. Default: one a core.")] = None
    scheduler: Annotated[str | None, text("ADDRESS", "Run on this dask scheduler's workers.")] = None
    db: Db = None


def given(*groups: Any) -> dict[str, Any]:
    """The parameters from a config file, then those from options, then those from --set."""
    from segkit.experiments.config import assignments, read_config

    typed = {key: value for group in groups for key, value in vars(group).items() if value is not None}
    config, sets = typed.pop("config", None), typed.pop("sets", [])
    return (read_config(config) if config else {}) | typed | dict(assignments(sets, "--set"))


def listed_steps(typed: str | None) -> list[str] | None:
    """The names in `A,B,C`."""
    return None if typed is None else [name.strip() for name in typed.split(",")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take dataclasses of options: Typer sees their fields, and the command gets them whole."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in parameters if dataclasses.is_dataclass(p.annotation)}
    flat = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for p in parameters
        for field in (inspect.signature(p.annotation).parameters.values() if p.name in groups else [p])
    ]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})
        command(**values)

    vars(regrouped)["__signature__"] = inspect.Signature(flat)
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped
