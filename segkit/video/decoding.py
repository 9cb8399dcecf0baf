"""The frames of a video file, or of a folder of numbered pictures, one at a time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.clock import Clock
from segkit.core.errors import InputError
from segkit.formats.files import natural, reading, visible
from segkit.video import extra

VIDEO_SUFFIXES = (
    ".mp4",
    ".mov",
    ".m4v",
    ".avi",
    ".mkv",
    ".webm",
    ".mpg",
    ".mpeg",
    ".wmv",
    ".mts",
    ".flv",
    ".ogv",
    ".gif",
)
_SOUND_SUFFIXES = (".mp3", ".wav", ".m4a", ".flac", ".ogg", ".aac")
_NUMBERED_PICTURE = re.compile(r".*\d.*\.(jpe?g|png|bmp|webp|tiff?)", re.I)
_LOCAL_ONLY = {"protocol_whitelist": "file"}  # a playlist that poses as a video must not reach the network


@dataclass(frozen=True)
class Frame:
    """A decoded frame, whose pixels are converted only if they are asked for."""

    source: Any
    seconds: float = math.nan

    def pixels(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) RGB bytes, upright; stretched to `size`, which is (height, width)."""
        if isinstance(self.source, Path):
            from PIL import Image, ImageOps

            with reading(self.source, "a picture"), Image.open(self.source) as picture:
                upright = ImageOps.exif_transpose(picture).convert("RGB")
                return np.asarray(upright.resize(size[::-1], Image.Resampling.BOX) if size else upright)
        turns = round(self.source.rotation / 90)
        height, width = (size[::-1] if turns % 2 else size) if size else (None, None)
        return np.rot90(self.source.to_ndarray(width=width, height=height, format="rgb24", interpolation="AREA"), turns)


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if visible(path.name) and _NUMBERED_PICTURE.fullmatch(path.name))
    return sorted(found, key=lambda path: natural(path.name))


def is_video(path: Path) -> bool:
    """Whether the path is for this module to read. A sound file is, so that its error names the cause."""
    return len(pictures_in(path)) > 1 if path.is_dir() else path.suffix.lower() in VIDEO_SUFFIXES + _SOUND_SUFFIXES


def plays_in_browsers(path: Path) -> bool:
    if path.suffix.lower() not in (".mp4", ".m4v", ".mov", ".webm") or path.is_dir():
        return False
    with _open(path) as container:
        codec = _stream(path, container).codec_context
        return codec.codec.canonical_name in ("h264", "vp8", "vp9", "av1") and codec.pix_fmt in ("yuv420p", "yuvj420p")


def count_frames(path: Path) -> int:
    """Without decoding; so an edit list may leave a few fewer."""
    if path.is_dir():
        return len(pictures_in(path))
    with _open(path) as container, reading(path, "a video"):
        return sum(packet.size > 0 for packet in container.demux(_stream(path, container)))


def nominal_rate(path: Path) -> float | None:
    """The frames a second that a video file states."""
    if path.is_dir():
        return None
    with _open(path) as container:
        stream = _stream(path, container)
        return float(stream.average_rate or stream.guessed_rate or 0) or None


def frames_of(path: Path) -> Iterator[Frame]:
    """Every frame in order of display. A file that holds less than it says it does is an error."""
    if path.is_dir():
        yield from map(Frame, pictures_in(path))
        return
    with _open(path) as container, reading(path, "a video; it is damaged or truncated"):
        stream, times = _stream(path, container), list[float]()
        stream.codec_context.thread_type = "AUTO"
        step, reached, packets = 1 / float(stream.guessed_rate or 25), 0.0, 0
        for packet in container.demux():
            if packet.pts is not None:
                reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is stream:
                packets += packet.size > 0
                if packet.is_corrupt:
                    raise InputError(f"{path}: the file is truncated or damaged after frame {len(times)}")
                for frame in packet.decode():
                    late = not times or (frame.time is not None and frame.time > times[-1])
                    times.append((frame.time or 0.0) if late else times[-1] + step)
                    yield Frame(frame, times[-1] - times[0])
        promised = (container.duration or 0) / 1e6
        if not times or (
            packets < stream.frames - 1 if "mp4" in container.format.name else reached < 0.98 * promised - 0.5
        ):
            raise InputError(
                f"{path}: the file is truncated: it ends after {len(times)} frames of a {promised:.1f} s video"
            )


def clock_of(times: Floats) -> Clock | None:
    """An even clock if the frames are within a millisecond of one; else one with every frame's own time."""
    if len(times) < 2 or np.isnan(times[-1]):
        return None
    rate = (len(times) - 1) / times[-1]
    rates = (round(rate) or rate, round(rate * 1.001) / 1.001 or rate, rate)  # 29.97 is 30 / 1.001
    even = (Clock(float(fps)) for fps in rates if np.abs(times - np.arange(len(times)) / fps).max() < 1e-3)
    return next(even, None) or Clock.from_times(times)


def _open(path: Path) -> Any:
    av = extra("av")
    with reading(path, "a video; it may be truncated, or still being written"):
        return av.open(str(path.absolute()), options=_LOCAL_ONLY)


def _stream(path: Path, container: Any) -> Any:
    moving = [stream for stream in container.streams.video if not stream.disposition & stream.disposition.attached_pic]
    if not moving:
        raise InputError(f"{path}: no video stream{'; it holds only audio' * bool(container.streams.audio)}")
    return moving[0]
