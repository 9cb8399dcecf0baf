"""Pouring (Sermanet et al., 2018), and any other set in LAV's layout."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from segkit.core.errors import InputError
from segkit.core.pairing import with_truth
from segkit.core.recording import Entry, Recording
from segkit.datasets.layout import folder_near
from segkit.finding import recordings_under
from segkit.formats.arrays import read_records
from segkit.formats.files import files_under, natural
from segkit.formats.labels.frame_labels import labels_in_array
from segkit.reading import InputOptions


@dataclass(frozen=True, kw_only=True)
class Pouring(InputOptions):
    """Folders of frames in train/[ACTION/] and val/[ACTION/], with labels in npyrecords/.

    Without frames, the records' poses are used.
    """

    defaults: ClassVar[dict[str, Any]] = {"stride": 5}
    usual_fps: ClassVar[float | None] = 30.0

    def entries(self, root: Path) -> list[Entry]:
        records, entries = folder_near(root, "npyrecords"), []
        for split in ("train", "val"):
            folder = folder_near(root, split)
            clips = {path.stem: path for path in recordings_under(folder)} if folder else {}
            files = [
                path for path in (files_under(records, [".npy"]) if records else []) if path.stem.endswith(f"_{split}")
            ]
            labelled = {name: (path, record) for path in files for name, record in read_records(path).items()}
            for name in sorted({*clips, *(name for name, (_, one) in labelled.items() if "pose" in one)}, key=natural):
                held = {"video": clips.get(name), "labels": labelled[name][0] if name in labelled else None}
                activity = "pouring"
                if name in clips and clips[name].parent != folder:
                    activity = clips[name].parent.name
                elif len(files) > 1 and name in labelled:
                    activity = labelled[name][0].stem.removesuffix(f"_{split}")
                entries.append(
                    Entry(f"{split}/{name}", activity, {k: v for k, v in held.items() if v}, name in labelled, split)
                )
        if not entries:
            raise InputError(
                f"no recordings in {root}. Prepare Pouring as https://github.com/trquhuytin/LAV-CVPR21 describes: "
                "train/VIDEO/000001.jpg, val/ likewise, and labels in npyrecords/"
            )
        return entries

    def load(self, entry: Entry) -> Recording:
        record = read_records(entry.files["labels"])[entry.name.split("/", 1)[1]] if entry.labelled else {}
        source = entry.files.get("video") or record["pose"].reshape(len(record["pose"]), -1)
        recording = replace(self.loader.read(source), name=entry.name)
        return with_truth(recording, labels_in_array(entry.files["labels"], record["labels"])) if record else recording
