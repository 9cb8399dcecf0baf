"""WebVTT, which players show as subtitles or chapters."""

import html
import re
from pathlib import Path

from segkit.core.segmentation import Segmentation
from segkit.formats.cells import moment
from segkit.formats.files import read_text, reading
from segkit.formats.segment_files import Annotation
from segkit.formats.spans import Target
from segkit.formats.timed import MARKS, from_timed, in_milliseconds

_CUE = re.compile(r"^(\S+)[ \t]+-->[ \t]+(\S+).*\n((?:.+\n?)+)", re.M)


def write_webvtt(path: Path, annotation: Annotation) -> None:
    spans, marks = in_milliseconds(annotation)
    cues = (f"{_stamp(start)} --> {_stamp(end)}\n{html.escape(label, quote=False)}" for start, end, label in spans)
    path.write_text("\n\n".join(["WEBVTT", f"NOTE {MARKS} {marks}", *cues]) + "\n", encoding="utf-8")


def read_webvtt(path: Path, target: Target) -> Segmentation:
    with reading(path, "WebVTT"):
        text = "\n".join(line.strip() for line in read_text(path).splitlines())
        spans = [
            (moment(a), moment(b), html.unescape(re.sub("<[^<>]*>", "", label))) for a, b, label in _CUE.findall(text)
        ]
        marks = re.search(f"^NOTE {MARKS} (.*)", text, re.M)
        return from_timed(path, spans, marks and marks[1], target)


def _stamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
