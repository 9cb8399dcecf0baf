"""From what a user has, a file or an array, to a Recording."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from segkit.core.clock import Clock
from segkit.core.contracts import Encoder
from segkit.core.errors import InputError, UsageError
from segkit.core.gaps import without_gaps
from segkit.core.options import Count, Positive, part
from segkit.core.posture import Track
from segkit.core.recording import Recording
from segkit.formats.files import existing, reading
from segkit.formats.input_file import FileOptions, InputFile
from segkit.formats.recordings.signals import signals_in
from segkit.registry.readers import reader_of, suffixes
from segkit.video.decoding import is_video
from segkit.video.extraction import video_recording
from segkit.video.pretrained import DINOv2

Source = ArrayLike | Track | str | os.PathLike[str]
DEFAULT_ENCODER = "dinov2-small"


@dataclass(frozen=True, kw_only=True)
class InputOptions(FileOptions):
    """How inputs are read.

    Attributes:
        fps: Frames a second. It overrides any times that a file gives.
        encoder: What turns a video's frames into features: an instance, a name, or a model's name or folder.
        budget: The most frames of a video that are encoded.
    """

    usual_fps: ClassVar[float | None] = None
    """A dataset's rate, for those of its files that give none."""

    fps: Positive | None = None
    encoder: Encoder = part("encoder", DEFAULT_ENCODER, DINOv2)
    budget: Count = 3000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget < 1:
            raise UsageError(f"the budget must be at least 1 frame, not {self.budget}")
        if self.fps is not None:
            Clock(self.fps)  # a wrong rate is refused before any file is read
        if isinstance(self.encoder, str | os.PathLike):
            object.__setattr__(self, "encoder", build_encoder({"encoder": self.encoder}))

    @property
    def loader(self) -> Loader:
        return Loader(self)


@dataclass(frozen=True)
class Loader:
    """Turns files, arrays and DataFrames into recordings."""

    options: InputOptions

    def read_all(self, source: Source) -> list[Recording]:
        """Every recording in the source: one, or one for each tracked animal."""
        options = self.options
        if not isinstance(source, str | os.PathLike):
            return self._recordings("features", "features", source)
        path = Path(source)
        if options.reader is None and is_video_source(path):
            recording = video_recording(path, options.encoder, options.budget)
            return [replace(recording, clock=self.clock(recording.video_clock), source=path, is_video=True)]
        file = InputFile(existing(path), options)
        with reading(path, "a recording"):
            if (reader := reader_of(file, "read")) is None:
                raise InputError(f"{path}: it holds no recording in a format that segkit or a plugin reads")
            held = reader.read(file)
        del file  # and its text
        return [replace(recording, source=path) for recording in self._recordings(path.stem, str(path), held)]

    def read(self, source: Source) -> Recording:
        """The source's only recording."""
        recordings = self.read_all(source)
        if len(recordings) > 1:
            members = ", ".join(recording.member for recording in recordings)
            name = recordings[0].source or "the input"
            raise InputError(f"{name} holds {len(recordings)} recordings ({members}). Choose one with --key")
        return recordings[0]

    def clock(self, own: Clock | None) -> Clock | None:
        """The clock of a recording whose file gives `own`."""
        if self.options.fps is not None:
            return Clock(self.options.fps)
        return own or (Clock(self.options.usual_fps) if self.options.usual_fps else None)

    @property
    def encoding(self) -> dict[str, Any]:
        """The parameters from which `loader_for` makes a loader that encodes videos as this one does."""
        from segkit.registry.building import describe_instance

        name, options = describe_instance("encoder", self.options.encoder)
        return {"encoder": name, **options, "budget": self.options.budget}

    def _recordings(self, name: str, source: str, held: Any) -> list[Recording]:
        recordings = []
        for member, signal in signals_in(source, held, self.options).items():
            timed = replace(signal, clock=self.clock(signal.clock))
            recording = without_gaps(f"{source}/{member}" if member else source, timed, self.options.max_gap)
            recordings.append(replace(recording, name=f"{name}/{member}" if member else name, member=member))
        return recordings


def loader_for(encoding: Mapping[str, Any], options: Mapping[str, Any], device: str = "auto") -> Loader:
    """The loader with those options, which encodes videos by `encoding`, a model's, unless they name an encoder."""
    if "encoder" in options or not encoding:
        return InputOptions(**options).loader
    encoder = build_encoder({key: value for key, value in encoding.items() if key != "budget"}, device)
    return InputOptions(**{"budget": encoding.get("budget", InputOptions.budget), **options, "encoder": encoder}).loader


def read_named(loader: Loader, files: Mapping[str, Path]) -> list[Recording]:
    """The recordings in those files, under those names. Each of several animals is called NAME/ANIMAL."""
    return [
        replace(recording, name=f"{name}/{recording.member}" if recording.member else name)
        for name, path in files.items()
        for recording in loader.read_all(path)
    ]


def is_video_source(source: Source) -> bool:
    """Whether a recording is given as a video, or a folder of frames."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    return (path.is_dir() or path.suffix.lower() not in suffixes("read")) and is_video(path)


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
