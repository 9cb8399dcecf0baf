"""`segkit segment` and `segkit extract`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segkit.cli.delivering import deliver, destination, tell_absent
from segkit.cli.options import ExportOptions, Force, LabelChoice, ReadOptions, grouped, listed_steps, text
from segkit.cli.output import tell, tell_written
from segkit.core.errors import InputError, UsageError
from segkit.core.progress import advance

if TYPE_CHECKING:
    from segkit.reading import Loader
    from segkit.request import Request

Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Feature files, videos, or folders of them.")]


@dataclass
class SegmentOptions:
    k: Annotated[str, text("N", "The number of different actions. Default: auto, an estimate.", "--k")] = "auto"
    detail: Annotated[float, text("X", "2 for twice as many actions as estimated, 0.5 for half.")] = 1.0
    min_frames: Annotated[int, text("N", "The shortest segment, in frames.")] = 1
    min_seconds: Annotated[float, text("S", "The shortest segment, in seconds.")] = 0.0
    typical_frames: Annotated[float | None, text("N", "How long a segment usually lasts, in frames.")] = None
    typical_seconds: Annotated[float | None, text("S", "The same in seconds.")] = None
    labels: Annotated[Path | None, text("PATH", "Known labels to learn from and keep: a file, or a folder.")] = None
    rest: Annotated[str | None, text("NAME", "The label of everything else between the known labels.")] = None
    steps: Annotated[str | None, text("A,B,C", "The steps in their order, done once or over and over.")] = None
    clusterer: Annotated[str | None, text("NAME", "Run this clusterer; `segkit plugins` lists them.")] = None

    def request(self, reading: ReadOptions) -> Request:
        """What these options ask for. The clusterer's own options are taken out of `reading.sets`."""
        from segkit.request import Request

        if not (self.k.isdecimal() or self.k.lower() == "auto"):
            raise UsageError(f"--k takes a whole number or auto, not '{self.k}'")
        asked: dict[str, Any] = vars(self) | {"k": int(self.k) if self.k.isdecimal() else None}
        asked["steps"] = listed_steps(self.steps)
        if self.clusterer:
            from segkit.registry.building import build

            own = [one for one in reading.sets or [] if one.lower().startswith(f"{self.clusterer.lower()}.")]
            reading.sets = [one for one in reading.sets or [] if one not in own] or None
            asked["clusterer"] = build("clusterer", self.clusterer, _assigned(own), reading.device or "auto")
        return Request(**asked)


@grouped
def segment(
    inputs: Inputs,
    asked: SegmentOptions,
    export: ExportOptions,
    reading: ReadOptions,
    choice: LabelChoice,
    together: Annotated[bool, typer.Option("--together", help="Use one set of labels for all inputs.")] = False,
    uncertain: Annotated[int, text("N", "With --labels, print only the N segments that are best labelled next.")] = 0,
    model: Annotated[Path | None, text("FILE", "Label the inputs with a saved model.")] = None,
    save_model: Annotated[Path | None, text("FILE", "Save the model of all inputs together.")] = None,
) -> None:
    """Split recordings into actions. Needs no labels, and learns from any that it is given."""
    from segkit.api import segment_recordings
    from segkit.finding import find_inputs_and_labels, mark_results
    from segkit.formats.files import guard_outputs
    from segkit.formats.labels.segment_files import Annotation
    from segkit.model import load
    from segkit.reading import is_video_source, read_named

    request, known = asked.request(reading), load(model) if model else None
    if save_model and (model or asked.clusterer):
        raise UsageError("--save-model saves a new fit of segkit's own model, so it takes no --model or --clusterer")
    if uncertain and not (asked.labels or (known and known.gives_probabilities)):
        raise UsageError("--uncertain needs --labels, or a --model that was fitted with labels")
    loader = loader_of(reading, known.encoding if known else None, choice)
    files, labels = find_inputs_and_labels(inputs, asked.labels)
    protected = [*files.values(), *labels, *filter(None, (model, save_model))]
    where = destination(export, files, protected)
    guard_outputs([save_model] if save_model else [], export.force, [*files.values(), *labels])

    is_one_fit = not known and any((together, save_model, asked.labels, asked.steps))
    groups = [list(files)] if is_one_fit else [[name] for name in files]
    found, fitted, failed = list[Annotation](), None, False
    for done, names in enumerate(groups, 1):
        try:
            recordings = read_named(loader, {name: files[name] for name in names})
            if where and (animals := [one.name for one in recordings if one.member]):
                where = where.with_more(animals, export.force, protected)
            if known:
                each = [known.segment(recording, request) for recording in recordings]
            elif is_one_fit:
                fitted, each = segment_recordings(recordings, request, loader.options)
            else:
                each = [segment_recordings([recording], request)[1][0] for recording in recordings]
            found += map(Annotation.of, recordings, each, strict=True)
        except InputError as error:  # the other inputs go on
            failed = True
            tell(f"error: {error}")
        advance("inputs", done, len(groups))
    if fitted and save_model:
        (fitted.reading_as(loader) if any(map(is_video_source, files.values())) else fitted).save(save_model)
        tell_written([save_model])
    if found and request.steps:
        tell_absent(found, request.steps)
    if found:
        mark_results([*(where.folders if where else ()), *filter(None, [export.clips])], inputs)
        deliver(found, export, where, uncertain)
    if failed:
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
    from segkit import saving

    tell_written(saving.extract(videos, output, kind, force, **vars(loader_of(reading).options)))


def loader_of(
    options: ReadOptions, encoding: Mapping[str, Any] | None = None, choice: LabelChoice | None = None
) -> Loader:
    """The loader that the options describe. Videos are encoded by `encoding`, a model's, unless an encoder is named."""
    from segkit.reading import DEFAULT_ENCODER, loader_for

    typed = {key: value for key, value in (vars(options) | vars(choice or LabelChoice())).items() if value is not None}
    encoding = {"encoder": typed.pop("encoder")} if "encoder" in typed else dict(encoding or {})
    if typed.keys() & {"sets", "device"}:
        encoding = {"encoder": DEFAULT_ENCODER} | encoding | _assigned(typed.pop("sets", []))
    device = typed.pop("device", "auto")
    return loader_for(encoding, typed, device)


def _assigned(sets: list[str]) -> dict[str, Any]:
    from segkit.experiments.config import assignments

    return dict(assignments(sets, "--set"))
