"""WebVTT, which players show as subtitles or chapters."""

import html
import re
from functools import partial
from pathlib import Path

from segkit.formats.cells import moment
from segkit.formats.input_file import InputFile
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.spans import Labels
from segkit.formats.labels.timed import MARKS, from_timed, in_milliseconds

_CUE = re.compile(r"^([\d:.,]+)[ \t]*-->[ \t]*(\S+).*\n((?:.+\n?)+)", re.M)


def write_webvtt(path: Path, annotation: Annotation) -> None:
    spans, marks = in_milliseconds(annotation)
    cues = (f"{_stamp(start)} --> {_stamp(end)}\n{html.escape(label, quote=False)}" for start, end, label in spans)
    path.write_text("\n\n".join(["WEBVTT", f"NOTE {MARKS} {marks}", *cues]) + "\n", encoding="utf-8")


class WebVTT:
    """WebVTT, with a cue for each segment."""

    suffixes = (".vtt",)

    def read_labels(self, file: InputFile) -> list[Labels]:
        text = "\n".join(line.strip() for line in file.text.split("\n"))
        cues = _CUE.findall(text)
        spans = [(moment(a), moment(b), html.unescape(re.sub("<[^<>]*>", "", label))) for a, b, label in cues]
        marks = re.search(f"^NOTE {MARKS} (.*)", text, re.M)
        return [Labels(partial(from_timed, file.path, spans, marks and marks[1]))]


def _stamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
