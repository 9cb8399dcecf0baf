"""YouTube Instructional Videos (Alayrac et al., 2016)."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from segkit.core.options import Share
from segkit.core.recording import Entry, Recording, Series
from segkit.core.segmentation import NO_LABEL, Segmentation
from segkit.datasets.folder import Folder


@dataclass(frozen=True, kw_only=True)
class YTI(Folder):
    """Five instructional tasks, mostly background.

    As TSA and TW-FINCH do, `drop_background` removes that share of the true background frames before segmenting,
    which lets the labels shape the input. The choice of frames is the same in every run.
    """

    aliases: ClassVar[tuple[str, ...]] = ("yti", "inria")
    download: ClassVar[str] = (
        "Download the YouTube Instructional features and ground truth from the links at "
        "https://github.com/Annusha/unsup_temp_embed and unpack them there, as features/ and groundTruth/"
    )
    defaults: ClassVar[dict[str, Any]] = {
        "temporal.actions": 9, "tsa.lr": 0.403, "tsa.tolerance": 0.892, "tsa.batch": 12, "tsa.pca": 64,
        "cte.width": 200, "cte.epochs": 90, "cte.standardise": False,
        "asot.hidden": 32, "asot.width": 32, "asot.epochs": 10, "asot.balance": 0.12, "asot.standardise": False,
    }  # fmt: skip

    background: str | None = "-1"
    drop_background: Share = 0.75

    def load(self, entry: Entry) -> Recording:
        recording = super().load(entry)
        series, truth = recording.series, recording.truth
        if truth is None or truth.names is None or self.background not in truth.names:
            return recording
        labels = truth.labels
        idle = np.flatnonzero(labels == truth.names.index(self.background))
        dropped = np.random.default_rng(zlib.crc32(entry.name.encode())).permutation(idle)
        labels[dropped[: min(int(self.drop_background * len(idle)), len(labels) - 1)]] = NO_LABEL
        kept = labels[series.frames] != NO_LABEL
        series = Series(series.features[kept], series.frames[kept])
        return replace(recording, series=series, truth=Segmentation.from_labels(labels, truth.names))

    def _activity(self, place: str) -> str:
        return Path(place).name.rsplit("_", 1)[0]
