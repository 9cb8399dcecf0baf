"""IKEA ASM (Ben-Shabat et al., 2021)."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.core.pairing import with_truth
from segkit.core.recording import Entry, Recording
from segkit.datasets.layout import folder_near
from segkit.formats.files import read_text, reading
from segkit.formats.labels.spans import from_frames
from segkit.reading import InputOptions

_PLACES = ("features/{}.npy", "videos/{}.mp4", "{}/dev3/images/scan_video.avi", "{}/dev3/images")


@dataclass(frozen=True, kw_only=True)
class IKEA(InputOptions):
    """Assembling four kinds of furniture, seen from above."""

    usual_fps: ClassVar[float | None] = 25.0

    def entries(self, root: Path) -> list[Entry]:
        labels = next((path for depth in range(3) for path in root.glob("*/" * depth + "gt_segments.json")), None)
        download = "Download the RGB top view and the action annotations from https://ikeaasm.github.io to there"
        if labels is None:
            raise InputError(f"no gt_segments.json in {root}. {download}")
        database, entries = _database(labels), []
        folders = (folder_near(root, name) for name in ("kallaxshelfdrawer", "lacksidetable"))
        bases = [root, *(folder.parent for folder in folders if folder)]
        for name, record in database.items():
            if path := next(
                (p for base in bases for place in _PLACES if (p := base / place.format(name)).exists()), None
            ):
                files = {"features" if path.suffix == ".npy" else "video": path, "labels": labels}
                split = "train" if "train" in str(record["subset"]) else "val"
                entries.append(Entry(name, name.split("/")[0], files, split=split))
        if not entries:
            raise InputError(f"{labels} lists {len(database)} videos, and none is in {root}. {download}")
        if len(entries) < len(database):
            note(f"{len(entries)} of the {len(database)} videos in {labels.name} are present")
        return entries

    def load(self, entry: Entry) -> Recording:
        recording = self.loader.read(entry.source)
        labelled = _database(entry.files["labels"])[entry.name]["annotation"]
        spans = [(one["segment"][0], one["segment"][1] + 1, one["label"]) for one in labelled]
        gaps = [(start, end, "NA") for start, end in from_frames(entry.files["labels"], spans).uncovered]
        truth = from_frames(entry.files["labels"], spans + gaps)
        return with_truth(replace(recording, name=entry.name, background="NA"), truth)


def _database(path: Path) -> dict[str, Any]:
    with reading(path, "IKEA ASM's labels"):
        return dict(json.loads(read_text(path))["database"])
