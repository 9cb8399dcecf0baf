"""Prints docs/api.md from the docstrings of segkit's public names."""

import inspect
import re
from annotationlib import Format
from collections.abc import Iterator

import segkit
from segkit import align
from segkit.align.pairs import Matching
from segkit.formats.input_file import FileOptions, LabelOptions
from segkit.reading import InputOptions
from segkit.request import Request

SECTIONS = {
    "Segmenting": ["segment", "segment_together", "fit", "load", "Model.predict", "Model.save", "edit"],
    "Results": [
        "Segmentation.to_frame", "Segmentation.save", "Segmentation.least_certain", "save", "clips", "extract",
        "read_labels", "read_all_labels", "score", "summary", "durations", "transitions", "cycles",
    ],
    "Bench": [
        "Bench", "Bench.train", "Bench.sweep", "Bench.study", "Bench.record", "Bench.rerun", "Bench.compare",
        "Bench.table", "Bench.runs", "Bench.result", "Bench.per_recording", "Bench.diff", "Bench.plot",
        "Bench.comparison", "Bench.plot_comparison", "Bench.report", "Bench.export", "Bench.delete",
        "check_dataset", "list_datasets", "list_plugins",
    ],
    "Alignment": [f"align.{name}" for name in align.__all__ if name.islower()],
}  # fmt: skip


def described(thing: object) -> str:
    """The docstring as Markdown, without its examples."""
    text = (inspect.getdoc(thing) or "").partition("\n\n>>>")[0]
    text = re.sub(r"^(Args|Attributes):\n", "", text, flags=re.M).replace("Returns:\n    ", "Returns: ")
    text = re.sub(r"^    (\*{0,2}\w+): ", r"- `\1`: ", text, flags=re.M)
    return re.sub(r"^ {4,}", "  ", text, flags=re.M)


def signature(function: object) -> str:
    parameters = [
        one
        for name, one in inspect.signature(function, annotation_format=Format.STRING).parameters.items()
        if name != "self"
    ]
    bare = str(inspect.Signature([one.replace(annotation=one.empty) for one in parameters]))
    return bare.replace("<built-in function print>", "print")


def page() -> Iterator[str]:
    yield "# Python\n\nEvery name is in `segkit`. Whatever a command does, one of these does."
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in names:
            thing = segkit
            for part in name.split("."):
                thing = getattr(thing, part)
            yield f"**`{name}{signature(thing)}`**\n\n{described(thing)}"
    yield "## Options"
    for options in (Request, InputOptions, FileOptions, LabelOptions, Matching):
        summary, _, rest = described(options).partition("\n")
        yield f"**{summary}**\n{rest}"


print(*page(), sep="\n\n")
