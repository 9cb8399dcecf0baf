"""Penn Action (Zhang, Zhu and Derpanis, 2013), with the phases that TCC added (Dwibedi et al., 2019)."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.errors import InputError
from segkit.core.pairing import with_truth
from segkit.core.recording import Entry, Recording, Series
from segkit.datasets.layout import child, folder_near
from segkit.formats.arrays import read_array
from segkit.formats.files import files_under
from segkit.label_files import labels_of
from segkit.reading import InputOptions


@dataclass(frozen=True, kw_only=True)
class Penn(InputOptions):
    """Short sports clips with phase labels, from their frames or else their 2-D joints."""

    source: Literal["auto", "frames", "joints"] = "auto"
    usual_fps: ClassVar[float | None] = 20.0

    def entries(self, root: Path) -> list[Entry]:
        phases, joints, frames = (folder_near(root, name) for name in ("pennactionlabels", "labels", "frames"))
        from_frames = self.source == "frames" or (self.source == "auto" and frames is not None)
        inputs = frames if from_frames else joints
        if phases is None or inputs is None:
            raise InputError(
                f"no Penn Action in {root}. Unpack Penn_Action/ from https://dreamdragon.github.io/PennAction there, "
                "and beside it penn_action_labels/, which TCC's page links: https://github.com/google-research/"
                "google-research/tree/master/tcc"
            )
        role, suffix = ("video", "") if from_frames else ("joints", ".mat")
        return [
            Entry(path.stem, path.parent.name, {role: inputs / f"{path.stem}{suffix}", "labels": path}, split=split)
            for split in ("train", "val")
            if (folder := child(phases, split))
            for path in files_under(folder, [".npy"])
        ]

    def load(self, entry: Entry) -> Recording:
        if "video" in entry.files:
            recording = replace(self.loader.read(entry.files["video"]), name=entry.name)
        else:
            series = Series.of(_poses(entry.files["joints"]), entry.files["joints"])
            recording = Recording(entry.name, series, clock=self.loader.clock(None))
        return with_truth(recording, labels_of(entry.files["labels"]))


def _poses(path: Path) -> Floats:
    """Each frame's joints about their mean, over the clip's typical size.

    Hidden joints keep their estimated places. Those outside the picture, stored at (1, 1), are interpolated.
    """
    joints = np.stack([np.atleast_2d(read_array(path, axis, ())).astype(float) for axis in "xy"], axis=1)
    known, frames = joints.max(axis=1) > 1, np.arange(len(joints))
    middle = (joints * known[:, None]).sum(axis=2) / np.maximum(known.sum(axis=1), 1)[:, None]
    for axis, joint in np.ndindex(joints.shape[1:]):
        seen = known[:, joint]
        joints[:, axis, joint] = (
            np.interp(frames, frames[seen], joints[seen, axis, joint]) if seen.any() else middle[:, axis]
        )
    joints -= joints.mean(axis=2, keepdims=True)
    return joints.reshape(len(joints), -1) / (joints.std() or 1)
