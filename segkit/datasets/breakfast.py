"""Breakfast (Kuehne, Arslan and Serre, 2014)."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from segkit.core.recording import Entry, Recording, Series
from segkit.datasets.folder import Folder
from segkit.formats.files import files_under


@dataclass(frozen=True, kw_only=True)
class Breakfast(Folder):
    """Ten breakfast activities, 1,712 videos."""

    aliases: ClassVar[tuple[str, ...]] = ("breakfast",)
    download: ClassVar[str] = (
        "Download Breakfast's features and ground truth from the links at https://github.com/Annusha/unsup_temp_embed "
        "and unpack them there, as features/ and groundTruth/"
    )
    defaults: ClassVar[dict[str, Any]] = {
        "temporal.actions": 5, "cte.width": 20, "cte.lr": 1e-4, "cte.epochs": 60,
        "asot.epochs": 15, "asot.order": 0.2, "asot.balance": 0.1, "asot.smoothing": 0.4, "asot.final_smoothing": 0.7,
    }  # fmt: skip

    usual_fps: ClassVar[float | None] = 15.0
    time_column: str | None = "none"

    def _official(self, root: Path) -> list[Entry]:
        found: dict[str, Entry] = {}
        for video in files_under(root, [".avi"]):
            if named := re.fullmatch(r"(P\d+)_([a-z]+)(_ch\d)?", video.stem):
                camera = "stereo01" if video.parent.name == "stereo" else video.parent.name
                name, labels = f"{named[1]}_{camera}_{named[1]}_{named[2]}", video.with_name(f"{video.name}.labels")
                if labels.exists():  # of a stereo pair, the first channel that has labels
                    found.setdefault(name, Entry(name, named[2], {"video": video, "labels": labels}))
        return list(found.values())

    def _activity(self, place: str) -> str:
        return place.rsplit("_", 1)[-1]

    def _unlabelled(self, entry: Entry) -> Recording:
        recording = super()._unlabelled(entry)
        features = recording.series.features
        if features.shape[1] == 65 and not entry.transposed:  # the official Fisher vectors have a spare row and column
            return replace(recording, series=Series.of(features[1:, 1:], entry.name), length=None)
        return recording
