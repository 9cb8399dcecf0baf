"""The frames of a video file, or of a folder of numbered pictures, one at a time."""

import math
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.clock import Clock
from segkit.core.errors import InputError, SegkitError
from segkit.formats.files import natural, reading, visible
from segkit.video import extra
from segkit.video.pixels import check_resolution, picture_pixels, video_pixels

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
"""Those that are taken for a video even if it is damaged. The decoder is asked about any other."""

_SOUND_SUFFIXES = (".mp3", ".wav", ".m4a", ".flac", ".ogg", ".aac")
_NUMBERED_PICTURE = re.compile(r".*\d.*\.(jpe?g|png|bmp|webp|tiff?)", re.I)
_NO_VIDEOS = re.compile(r"image2|.*_pipe|tty|hls|dash|concat|ico|bin|xbin|adf|idf")  # pictures, text and playlists
_LOCAL_ONLY = {"protocol_whitelist": "file"}  # a playlist that poses as a video must not reach the network
_MOST_DAMAGED = 0.2  # the share of packets that may be lost


@dataclass(frozen=True)
class Frame:
    """A decoded frame, whose pixels are converted only if they are asked for."""

    source: Any
    seconds: float = math.nan
    """When a player shows it."""
    aspect: float = 1.0
    """The width of a pixel over its height."""
    transfer: int | None = None
    """The transfer function, as H.273 numbers it."""

    def pixels(self, size: tuple[int, int] | None = None) -> np.ndarray:
        """(height, width, 3) RGB bytes, as a player shows them; or stretched to `size`, which is (height, width)."""
        if isinstance(self.source, Path):
            return picture_pixels(self.source, size)
        return video_pixels(self.source, self.aspect, self.transfer, size)


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if visible(path.name) and _NUMBERED_PICTURE.fullmatch(path.name))
    return sorted(found, key=lambda path: natural(path.name))


def is_video(path: Path, or_sound: bool = True) -> bool:
    """Whether the path is for this module to read. By default a sound file is, so that its error names the cause."""
    if path.is_dir():
        return len(pictures_in(path)) > 1
    suffix = path.suffix.lower()
    if suffix in VIDEO_SUFFIXES + _SOUND_SUFFIXES or not path.is_file():
        return suffix in VIDEO_SUFFIXES or (or_sound and suffix in _SOUND_SUFFIXES)
    with path.open("rb") as file:
        is_text = b"\0" not in file.read(4096)
    if is_text or _NUMBERED_PICTURE.fullmatch(f"0{suffix}"):
        return False
    with suppress(SegkitError), _open(path) as container:
        return bool(_moving(container)) and not _NO_VIDEOS.fullmatch(container.format.name)
    return False


class Playback(NamedTuple):
    """What a page must know of a video."""

    suits_browsers: bool
    shape: float
    """Its width over its height, as it is shown."""
    duration: float = 0.0
    reorders: bool = False
    """Whether frames are stored in another order than they are shown in."""


@lru_cache(maxsize=8)
def _playback(path: Path, _changed: int) -> Playback:
    first = next(frames_of(path))
    height, width, _ = first.pixels().shape
    if path.is_dir() or path.suffix.lower() not in (".mp4", ".m4v", ".mov", ".webm"):
        return Playback(False, width / height)
    with _open(path) as container:
        codec = _stream(path, container).codec_context
        suits = codec.codec.canonical_name in ("h264", "vp8", "vp9", "av1") and codec.pix_fmt in ("yuv420p", "yuvj420p")
        # Browsers disagree about the times of a file that does not start at 0, or whose picture starts late.
        is_punctual = abs(container.start_time or 0) / 1e6 < 0.008 and first.seconds * (codec.framerate or 25) < 1.1
        return Playback(suits and is_punctual, width / height, (container.duration or 0) / 1e6, codec.has_b_frames)


def playback_of(path: Path) -> Playback:
    return _playback(path.absolute(), path.stat().st_mtime_ns)


def count_frames(path: Path) -> int:
    """Without decoding; so an edit list may leave a few fewer."""
    if path.is_dir():
        return len(pictures_in(path))
    with _open(path) as container, reading(path, "a video"):
        return sum(packet.size > 0 or packet.pts is not None for packet in container.demux(_stream(path, container)))


def nominal_rate(path: Path) -> float | None:
    """The frames a second that a video file states."""
    if path.is_dir():
        return None
    with _open(path) as container:
        stream = _stream(path, container)
        return float(stream.average_rate or stream.guessed_rate or 0) or None


def frames_of(path: Path, lost: list[float] | None = None) -> Iterator[Frame]:
    """Every frame in order of display, with the time at which a player shows it.

    Args:
        path: A video, or a folder of pictures. A file that ends before it says it does is an error.
        lost: Receives the time of each frame that could not be decoded.
    """
    if path.is_dir():
        yield from map(Frame, pictures_in(path))
        return
    with _open(path) as container, reading(path, "a video; it is damaged or truncated"):
        stream = _stream(path, container)
        step, aspect = 1 / float(stream.guessed_rate or 25), float(stream.sample_aspect_ratio or 1)
        zero, shown = (container.start_time or 0) / 1e6, -math.inf
        for frame, time in _decoded(path, container, stream, zero, [] if lost is None else lost):
            is_later = time is not None and time - zero > shown
            shown = max(0.0, time - zero if time is not None and is_later else shown + step)
            yield Frame(frame, shown, aspect, stream.codec_context.color_trc)


def _decoded(path: Path, container: Any, stream: Any, zero: float, lost: list[float]) -> Iterator[tuple[Any, Any]]:
    """Each frame, and its timestamp in seconds if it has one."""
    av = extra("av")
    stream.codec_context.thread_type = "AUTO"
    # AVI stores no times of display: its frames take the places of its packets in turn.
    places, by_place = deque[float](), container.format.name == "avi"
    frame, reached, packets, repeats = None, zero, 0, deque[float]()
    for packet in container.demux():
        stamp = packet.dts if by_place else packet.pts
        time = reached if stamp is None else float(stamp * packet.time_base)
        reached = max(reached, time + float((packet.duration or 0) * (packet.time_base or 0)))
        if packet.stream is not stream:
            continue
        packets += packet.size > 0 or stamp is not None
        if not packet.size and stamp is not None:  # an empty packet shows the last frame again
            repeats.append(time)
            continue
        try:
            decoded = packet.decode()
        except av.error.InvalidDataError:
            lost.append(time - zero)
            continue
        places += [time] * (by_place and packet.size > 0)
        for new in decoded:
            shown = places.popleft() if places else new.time
            while repeats and frame is not None and repeats[0] < (shown or 0):
                yield frame, repeats.popleft()
            yield (frame := new), shown
    yield from ((frame, time) for time in repeats if frame is not None)

    promised = (container.duration or 0) / 1e6
    is_short = packets < stream.frames - 1 if "mp4" in container.format.name else reached < 0.98 * promised - 0.5
    if frame is None or is_short:
        raise InputError(f"{path}: the file is truncated: it ends after {packets} frames of a {promised:.1f} s video")
    if len(lost) > _MOST_DAMAGED * packets:
        raise InputError(f"{path}: the file is damaged: {len(lost)} of its {packets} frames cannot be decoded")


def clock_of(times: Floats) -> Clock | None:
    """An even clock if the frames are within a millisecond of one; else one with every frame's own time."""
    if len(times) < 2 or np.isnan(times[-1]):
        return None
    elapsed, frames = times - times[0], np.arange(len(times) + 1)
    rate = (len(times) - 1) / elapsed[-1]
    rates = (round(rate) or rate, round(rate * 1.001) / 1.001 or rate, rate)  # 29.97 is 30 / 1.001
    even = next((float(fps) for fps in rates if np.abs(elapsed - frames[:-1] / fps).max() < 1e-3), None)
    if even is None:
        return Clock.from_times(times)
    return Clock(even, None if times[0] < 1e-3 else times[0] + frames / even)


def describe_losses(times: Floats, lost: Floats) -> str | None:
    """Where frames could not be decoded, or are absent from a video whose frames otherwise come evenly."""
    steps = np.diff(times)
    usual = np.median(steps) if len(steps) else math.nan
    is_even = len(steps) > 0 and np.mean(np.abs(steps - usual) < 0.1 * usual) >= 0.8
    skips = np.flatnonzero(is_even & (steps > 1.5 * usual))
    spans = [f"{times[i] + usual:.2f} to {times[i + 1]:.2f} s" for i in skips] or [f"{time:.2f} s" for time in lost]
    if not spans:
        return None
    count = max(len(lost), int(np.rint(steps[skips] / usual - 1).sum()))
    more = f" and {len(spans) - 5} more places" if len(spans) > 5 else ""
    return f"{count} frames are lost, at {', '.join(spans[:5])}{more}. The others keep their times"


def _open(path: Path) -> Any:
    av = extra("av")
    with reading(path, "a video; it may be truncated, or still being written"):
        return av.open(str(path.absolute()), container_options=_LOCAL_ONLY)


def _stream(path: Path, container: Any) -> Any:
    if not (moving := _moving(container)):
        raise InputError(f"{path}: no video stream{'; it holds only audio' * bool(container.streams.audio)}")
    check_resolution(path, moving[0].codec_context.width, moving[0].codec_context.height)
    return moving[0]


def _moving(container: Any) -> list[Any]:
    return [stream for stream in container.streams.video if not stream.disposition & stream.disposition.attached_pic]
