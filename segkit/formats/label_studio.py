"""Label Studio's timeline labels, whose frames count from 1 and include the last."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from segkit.core.segmentation import Segmentation
from segkit.formats.spans import Target, from_frames


def write_tasks(path: Path, videos: Mapping[str, tuple[str, Segmentation]]) -> None:
    """One task for each name, from its video's address and its segments."""
    tasks = []
    for name, (video, found) in videos.items():
        values = (
            {"ranges": [{"start": s.start + 1, "end": s.end}], "timelinelabels": [str(s.label)]} for s in found.segments
        )
        result = [{"from_name": "actions", "to_name": "video", "type": "timelinelabels", "value": v} for v in values]
        data = {"video": video, "name": name, "fps": found.clock and found.clock.fps}
        tasks.append({"data": data, "predictions": [{"model_version": "segkit", "result": result}]})
    path.write_text(json.dumps(tasks, indent=2) + "\n")


def write_interface(path: Path, segmentations: Sequence[Segmentation]) -> None:
    """The labelling interface. Without the rate that it gives, Label Studio assumes 24 frames a second."""
    rates = {found.clock.fps for found in segmentations if found.clock}
    view = ElementTree.Element("View")
    labels = ElementTree.SubElement(view, "TimelineLabels", name="actions", toName="video")
    for name in dict.fromkeys(str(segment.label) for found in segmentations for segment in found.segments):
        ElementTree.SubElement(labels, "Label", value=name)
    rate = f"{rates.pop():.10g}" if len(rates) == 1 else "$fps"
    ElementTree.SubElement(view, "Video", name="video", value="$video", frameRate=rate)
    ElementTree.indent(view)
    ElementTree.ElementTree(view).write(path, encoding="utf-8")


def read_tasks(path: Path, tasks: list[dict[str, Any]], target: Target) -> Segmentation:
    """A task's latest annotation, or its prediction if it has none."""
    names = [str(task["data"].get("name") or Path(task["data"]["video"]).stem) for task in tasks]
    task = tasks[names.index(target.among(path, names))]
    made = [one for one in task.get("annotations", []) if not one.get("was_cancelled")] or task["predictions"]
    spans = [
        (int(span["start"]) - 1, int(span["end"]), str(result["value"]["timelinelabels"][0]))
        for result in made[-1]["result"]
        if result["type"] == "timelinelabels"
        for span in result["value"]["ranges"]
    ]
    return from_frames(path, spans, target.frames if task.get("annotations") else None)
