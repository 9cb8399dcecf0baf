"""Label Studio's timeline labels. Its frames are the time times the project's rate, from 1 and with the last."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

from segkit.core.clock import Clock
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation
from segkit.formats.input_file import InputFile
from segkit.formats.labels.spans import UNPRINTABLE, Labels, Target, from_frames, from_seconds
from segkit.formats.labels.timed import MARKS, from_timed

DEFAULT_RATE = 24
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def write_tasks(path: Path, videos: Mapping[str, tuple[str, Segmentation]]) -> None:
    """One task for each name, from its video's address and its segments."""
    tasks = []
    for name, (video, found) in videos.items():
        rate = _project_rate(found)
        data: dict[str, Any] = {"video": video, "name": name, "fps": rate}
        bounds = found.bounds
        if found.clock and rate:
            bounds = np.rint(found.clock.seconds(bounds) * rate).astype(np.int64)
            if not np.array_equal(bounds, found.bounds):
                marks = zip(found.bounds.tolist(), bounds.tolist(), strict=True)
                data[MARKS] = " ".join(f"{frame}@{round(1000 * tick / rate)}" for frame, tick in marks)
        ranges = zip(bounds[:-1].tolist(), bounds[1:].tolist(), found.segments, strict=True)
        values = ({"ranges": [{"start": a + 1, "end": b}], "timelinelabels": [_text(s.label)]} for a, b, s in ranges)
        result = [{"from_name": "actions", "to_name": "video", "type": "timelinelabels", "value": v} for v in values]
        tasks.append({"data": data, "predictions": [{"model_version": "segkit", "result": result}]})
    path.write_text(json.dumps(tasks, indent=2) + "\n")


def write_interface(path: Path, segmentations: Sequence[Segmentation]) -> None:
    """The labelling interface. Without the rate that it gives, Label Studio assumes 24 frames a second."""
    rates = set(filter(None, map(_project_rate, segmentations)))
    view = ElementTree.Element("View")
    labels = ElementTree.SubElement(view, "TimelineLabels", name="actions", toName="video")
    for name in dict.fromkeys(_text(segment.label) for found in segmentations for segment in found.segments):
        ElementTree.SubElement(labels, "Label", value=name)
    rate = f"{rates.pop():.10g}" if len(rates) == 1 else "$fps"
    ElementTree.SubElement(view, "Video", name="video", value="$video", frameRate=rate)
    ElementTree.indent(view)
    ElementTree.ElementTree(view).write(path, encoding="utf-8")


class LabelStudio:
    """Label Studio's JSON and JSON-MIN: each task's latest annotation, or its prediction if it has none."""

    suffixes = (".json",)

    def recognises(self, file: InputFile) -> bool:
        tasks = file.json if isinstance(file.json, list) else [file.json]
        return any(isinstance(task, dict) and ("data" in task or "annotation_id" in task) for task in tasks)

    def read_labels(self, file: InputFile) -> list[Labels]:
        found = {}
        tasks = file.json if isinstance(file.json, list) else [file.json]
        for task in sorted(tasks, key=lambda task: "" if "data" in task else _changed(task)):
            data = task.get("data", task)
            address = str(data.get("video") or data.get("video_url") or "")
            media = _UPLOAD_PREFIX.sub("", re.split(r"[/\\=]", unquote(address))[-1])
            name = str(data.get("name") or Path(media).stem)
            if values := _timeline_values(task):
                found[name, address] = Labels(partial(_placed, file, data, values), name, media)
        return list(found.values())


def _timeline_values(task: dict[str, Any]) -> list[dict[str, Any]]:
    if "data" not in task:  # JSON-MIN has the values under the name of their control
        listed = (value for held in task.values() if isinstance(held, list) for value in held)
        return [value for value in listed if isinstance(value, dict) and "timelinelabels" in value]
    annotations = [one for one in task.get("annotations", []) if not one.get("was_cancelled")]
    predictions = [one for one in task.get("predictions", []) if isinstance(one, dict)]  # exports give only their ids
    latest = sorted(annotations or predictions, key=_changed)[-1:]
    return [result["value"] for one in latest for result in one["result"] if result["type"] == "timelinelabels"]


def _changed(record: dict[str, Any]) -> str:
    return str(record.get("updated_at") or "")


def _placed(file: InputFile, data: dict[str, Any], values: list[dict[str, Any]], target: Target) -> Segmentation:
    ticks = [
        (int(span["start"]) - 1, int(span["end"]), str(label))
        for value in values
        for label in value["timelinelabels"][:1]
        for span in value["ranges"]
    ]
    rate = file.options.label_fps or data.get("fps")
    if "fps" in data and "name" in data and MARKS not in data and not file.options.label_fps:
        # segkit wrote this task, and its frames are the recording's own.
        return replace(from_frames(file.path, ticks, target.frames), clock=Clock(rate) if rate else None)
    if rate is None:
        if max(end for _, end, _ in ticks) == target.frames:  # the project was given the video's own rate
            return replace(from_frames(file.path, ticks), clock=target.clock)
        rate = DEFAULT_RATE
        note(f"{file.path.name}: its frames are read at Label Studio's default of 24 a second. Else pass --label-fps")
    spans = [(start / float(rate), end / float(rate), label) for start, end, label in ticks]
    if MARKS in data:
        return from_timed(file.path, spans, data[MARKS], target)
    return from_seconds(file.path, spans, replace(target, clock=target.clock or Clock(float(rate), assumed=True)))


def _project_rate(found: Segmentation) -> float | None:
    """The recording's rate, or a higher one if a segment would last less than one frame at that."""
    if found.clock is None:
        return None
    shortest = float(np.diff(found.clock.seconds(found.bounds)).min())
    return found.clock.fps if shortest * found.clock.fps > 0.999 else float(np.ceil(1 / shortest))


def _text(label: object) -> str:
    return UNPRINTABLE.sub(" ", str(label))
