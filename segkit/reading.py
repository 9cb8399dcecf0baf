"""From what a user has, a file or an array, to a Recording."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from segkit.core.clock import Clock
from segkit.core.contracts import Encoder
from segkit.core.errors import InputError, UsageError
from segkit.core.options import Count, Positive, part
from segkit.core.recording import Recording, Series
from segkit.formats.features import FEATURE_SUFFIXES, FileOptions, read_features
from segkit.formats.files import existing, files_under, natural
from segkit.video.decoding import VIDEO_SUFFIXES, is_video, pictures_in
from segkit.video.extraction import video_recording
from segkit.video.pretrained import DINOv2

Source = ArrayLike | str | os.PathLike[str]
DEFAULT_ENCODER = "dinov2-small"


@dataclass(frozen=True, kw_only=True)
class Reader(FileOptions):
    """How inputs are read. `fps` overrides any rate that a file gives. Videos are sampled to `budget` frames."""

    usual_fps: ClassVar[float | None] = None
    """A dataset's rate, for those of its files that give none."""

    fps: Positive | None = None
    encoder: Encoder = part("encoder", DEFAULT_ENCODER, DINOv2)
    budget: Count = 3000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget < 1:
            raise UsageError(f"the budget must be at least 1 frame, not {self.budget}")
        self._clock(None)  # a wrong rate is refused before any file is read
        if isinstance(self.encoder, str | os.PathLike):
            object.__setattr__(self, "encoder", build_encoder({"encoder": self.encoder}))

    def read(self, source: Source) -> Recording:
        if not isinstance(source, str | os.PathLike):
            series = Series.of(np.transpose(source) if self.transpose else source)
            return Recording("features", series, clock=self._clock(None))
        path = Path(source)
        if is_video(path):
            recording = video_recording(path, self.encoder, self.budget)
            return replace(recording, clock=self._clock(recording.clock), source=path)
        features, own, channels = read_features(existing(path), self)
        return Recording(path.stem, Series.of(features), clock=self._clock(own), channels=channels, source=path)

    @property
    def encoding(self) -> dict[str, Any]:
        """The parameters from which `reader_for` makes a reader that encodes videos as this one does."""
        from segkit.registry.building import describe_instance

        name, options = describe_instance("encoder", self.encoder)
        return {"encoder": name, **options, "budget": self.budget}

    def _clock(self, own: Clock | None) -> Clock | None:
        if self.fps is not None:
            return Clock(self.fps)
        return own or (Clock(self.usual_fps) if self.usual_fps else None)


def reader_for(encoding: Mapping[str, Any], options: Mapping[str, Any], device: str = "auto") -> Reader:
    """The reader with those options, which encodes videos by `encoding`, a model's, unless they name an encoder."""
    if "encoder" in options or not encoding:
        return Reader(**options)
    encoder = build_encoder({key: value for key, value in encoding.items() if key != "budget"}, device)
    return Reader(**{"budget": encoding.get("budget", Reader.budget), **options, "encoder": encoder})


def is_video_source(source: Source) -> bool:
    """Whether a recording is given as a video, or a folder of frames."""
    return isinstance(source, str | os.PathLike) and is_video(Path(source))


def find_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    """The recordings in those files and folders, by name: the file's, or as much of its path as makes it unique."""
    found: list[Path] = []
    for path in paths:
        inside = recordings_under(path) if path.is_dir() else [existing(path)]
        if not inside:
            raise InputError(f"{path}: the folder holds no feature file ({', '.join(FEATURE_SUFFIXES)}) or video")
        found += inside
    found = list({path.resolve(): path for path in found}.values())
    shared = Path(os.path.commonpath([path.absolute().parent for path in found]))
    spellings = [
        [
            path.name if path.is_dir() else path.stem,
            *(p.relative_to(shared).as_posix() for p in (path.absolute().with_suffix(""), path.absolute())),
        ]
        for path in found
    ]
    uses = Counter(name.casefold() for names in spellings for name in set(names))
    unique = (next((name for name in names if uses[name.casefold()] == 1), names[-1]) for names in spellings)
    return dict(zip(unique, found, strict=True))


def recordings_under(folder: Path) -> list[Path]:
    """The feature files, videos and folders of frames at any depth. Of a dataset, only features/, else videos/."""
    inner = sorted(path for path in folder.iterdir() if path.name.lower() in ("features", "videos") and path.is_dir())
    files = files_under((inner or [folder])[0])
    videos = [path for path in files if path.suffix.lower() in VIDEO_SUFFIXES]
    tables = [path for path in files if path.suffix.lower() in FEATURE_SUFFIXES and path.stem.lower() != "readme"]
    named = {path.with_suffix("") for path in videos}  # a table beside its video holds that video's labels
    others = Counter(path.parent for path in [*videos, *tables])  # a few plots beside feature files are no video
    pictures = [one for one in {path.parent for path in files} if len(pictures_in(one)) > max(1, 10 * others[one])]
    tables = [path for path in tables if path.parent not in pictures]
    return sorted([*videos, *pictures, *(path for path in tables if path.with_suffix("") not in named)], key=natural)


def encoder_params(name: object) -> dict[str, object]:
    """The parameters that choose an encoder, whose name may also be a model's on the hub, or its folder."""
    is_model = "/" in str(name) or (Path(str(name), "config.json")).is_file()
    if not is_model:
        return {"encoder": name}
    return {
        "encoder": "pretrained",
        "pretrained.model": str(Path(str(name)).absolute() if Path(str(name)).is_dir() else name),
    }


def build_encoder(given: Mapping[str, Any], device: str = "auto") -> Encoder:
    """From `encoder` and its options, such as `light.size`."""
    from segkit.registry.building import build

    options = {**given, **encoder_params(given.get("encoder", DEFAULT_ENCODER))}
    return build("encoder", options.pop("encoder"), options, device).instance
