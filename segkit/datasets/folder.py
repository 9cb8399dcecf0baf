"""Any folder with `features/` or `videos/`, and `groundTruth/` if it has labels. Other adapters build on it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from segkit.core.errors import InputError
from segkit.core.pairing import MAX_MISMATCH, with_truth
from segkit.core.recording import Entry, Recording
from segkit.core.segmentation import Segmentation
from segkit.datasets.layout import SPLITS, Layout, find_layout
from segkit.formats.arrays import ARRAY_SUFFIXES
from segkit.formats.labels.spans import Target
from segkit.label_files import labels_of
from segkit.reading import InputOptions
from segkit.video.decoding import is_video


@dataclass(frozen=True, kw_only=True)
class Folder(InputOptions):
    """Your own recordings. Each folder below features/ is one activity."""

    aliases: ClassVar[tuple[str, ...]] = ()
    download: ClassVar[str] = "Put one file a recording in features/ or videos/, and any labels in groundTruth/"

    background: str | None = None
    """The label to which protocols apply their background rule."""

    def entries(self, root: Path) -> list[Entry]:
        layout = find_layout(root, self.aliases)
        entries = [self._entry(layout, place) for place in layout.inputs] if layout else self._official(root)
        if not entries:
            raise InputError(f"no recordings in {root}. {self.download}")
        if layout and layout.labels.places and not any(entry.labelled for entry in entries):
            example = next(iter(layout.labels.places.values()))
            raise InputError(f"no label file is named like a recording: compare {example} with {entries[0].source}")
        return entries

    def describe(self, root: Path) -> tuple[str, list[str]]:
        """The layout found, and the label files that no recording uses."""
        if (layout := find_layout(root, self.aliases)) is None:
            return f"the official download in {root}", []
        used = {layout.label_file(place) for place in layout.inputs}
        unused = [path.name for path in layout.labels.places.values() if path not in used]
        return f"{layout.title} in {layout.base}", unused

    def load(self, entry: Entry) -> Recording:
        turned = replace(self, transpose=not self.transpose)
        recording = (turned if entry.transposed else self)._unlabelled(entry)
        if not entry.labelled:
            return recording
        truth = self._truth(entry, Target(entry.name, recording.frames, recording.clock))
        if entry.source.suffix.lower() in ARRAY_SUFFIXES and _fits_only_turned(entry, recording, truth.frames):
            recording = (self if entry.transposed else turned)._unlabelled(entry)
        return with_truth(recording, truth)

    def _official(self, root: Path) -> list[Entry]:
        """The videos as the dataset's makers lay them out."""
        return []

    def _entry(self, layout: Layout, place: str) -> Entry:
        path, labels = layout.inputs[place], layout.label_file(place)
        files = {"video" if is_video(path) else "features": path} | ({"labels": labels} if labels else {})
        transposed = bool(self.aliases) and layout.is_mstcn and path.suffix.lower() in ARRAY_SUFFIXES
        return Entry(
            layout.names[place], self._activity(place), files, labels is not None, layout.split(place), transposed
        )

    def _activity(self, place: str) -> str:
        return next((part for part in reversed(place.split("/")[:-1]) if part.lower() not in SPLITS), "all")

    def _unlabelled(self, entry: Entry) -> Recording:
        return replace(self.loader.read(entry.source), name=entry.name, background=self.background)

    def _truth(self, entry: Entry, target: Target) -> Segmentation:
        return labels_of(entry.files["labels"], target, self)


def _fits_only_turned(entry: Entry, recording: Recording, labelled: int) -> bool:
    """Whether an array was read the wrong way round. The labels' count decides, as either side may be the longer."""
    by_frames, by_dims = (abs(side - labelled) for side in (recording.frames, recording.series.features.shape[1]))
    return by_dims < by_frames and by_dims <= (MAX_MISMATCH if entry.transposed else 0)
