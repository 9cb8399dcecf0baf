"""A recording, the label-free part of it that components see, and a dataset's pointer to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segkit.core.arrays import Floats, Ints, as_features, unit_rows
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.core.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Series:
    """What a method or clusterer is given: frames x dims `features`, and their increasing `frames` numbers."""

    features: Floats
    frames: Ints

    @classmethod
    def of(cls, features: ArrayLike, source: object = "features") -> Series:
        """Checked features of consecutive frames. `source` names them in errors."""
        checked = as_features(features, source)
        return cls(checked, np.arange(len(checked)))

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def stride(self) -> int:
        """The frames between neighbouring rows: 1, unless the recording was sampled."""
        return int(np.diff(self.frames).min()) if len(self) > 1 else 1

    @cached_property
    def directions(self) -> NDArray[np.float32]:
        """The features with unit rows."""
        return unit_rows(self.features)


def same_dims(many: Sequence[Series]) -> int:
    """The number of dimensions, which recordings that are used together must share."""
    found = sorted({series.features.shape[1] for series in many})
    if len(found) != 1:
        raise InputError(
            f"the recordings must have the same features, but have {found} dimensions"
            if found
            else "no recordings given"
        )
    return found[0]


@dataclass(frozen=True, eq=False)
class Recording:
    """A series with everything that components must not see.

    `length` and `truth` count frames of the user's input, of which the series may hold only some.
    `background` names the class that protocols with a background rule apply it to.
    `channels` names the series' columns, if its file does.
    `source` is the file that it was read from.
    `edges` gives `row_edges`, where it is known at which frame between two rows the picture changes.
    `missing` lists the spans of frames in long gaps. `member` is its name among the recordings of one file.
    `video_clock` says when a player shows each frame of a video, even if the user has given `clock` another rate.
    """

    name: str
    series: Series
    truth: Segmentation | None = None
    length: int | None = None
    clock: Clock | None = None
    background: str | None = None
    channels: tuple[str, ...] | None = None
    edges: Ints | None = None
    source: Path | None = None
    missing: tuple[tuple[int, int], ...] = ()
    member: str = ""
    is_video: bool = False
    video_clock: Clock | None = None

    @property
    def place(self) -> str:
        """What label files may call it, in whole or by its end."""
        if self.source is None:
            return self.name
        path = self.source.absolute()
        return f"{path.with_suffix('').as_posix()}/{self.member}" if self.member else path.as_posix()

    @property
    def frames(self) -> int:
        return self.length or int(self.series.frames[-1]) + 1

    @property
    def row_edges(self) -> Ints:
        """Row i stands for the input's frames from edge i to edge i + 1: those that are nearest to it."""
        frames = self.series.frames
        if self.edges is not None:
            return np.append(self.edges[: len(frames)], self.frames)
        return np.concatenate([[0], (frames[:-1] + frames[1:]) // 2 + 1, [self.frames]])

    def in_source_frames(self, rows: Segmentation) -> Segmentation:
        """A segmentation of the series' rows, carried to the input's frames."""
        return replace(rows, bounds=self.row_edges[rows.bounds], clock=self.clock).with_missing(self.missing)


@dataclass(frozen=True)
class Entry:
    """One recording of a dataset, before it is loaded.

    `files` holds every file that loading reads, by role; their contents identify the data of a run.
    `split` is "train" or "val" in datasets that have one. `transposed` marks a layout that stores dims x frames.
    """

    name: str
    activity: str = "all"
    files: dict[str, Path] = field(default_factory=dict)
    labelled: bool = True
    split: str | None = None
    transposed: bool = False

    @property
    def source(self) -> Path:
        """The file in the role "features" or "video"."""
        return self.files.get("features") or self.files["video"]
