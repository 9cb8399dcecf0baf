"""Videos and pictures made from results. They carry no sound."""

import base64
import glob
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from segkit.core.arrays import Ints
from segkit.core.clock import Clock
from segkit.core.segmentation import Segmentation
from segkit.formats.files import guard_outputs, replacing
from segkit.video import extra
from segkit.video.decoding import frames_of

_TICKS = 90_000
_TALLEST = 1440
WITHOUT_RATE = Clock(25.0)


def write_clips(video: Path, found: Segmentation, folder: Path, name: str, force: bool) -> list[Path]:
    """One MP4 a segment, cut exactly at its frames. With `force`, this recording's earlier clips are deleted."""
    labels = (re.sub(r"[^\w-]+", "_", str(segment.label))[:60] for segment in found.segments)
    paths = [folder / f"{name}-{i:03}-{label}.mp4" for i, label in enumerate(labels, 1)]
    guard_outputs(paths, force, [video])
    frames, mark = frames_of(video), f"a clip that segkit cut from {name}"
    for segment, path in zip(found.segments, paths, strict=True):
        pictures = (frame.pixels() for frame in islice(frames, segment.end - segment.start))
        _write(path, pictures, found.clock or WITHOUT_RATE, segment.start, mark)
    earlier = set(folder.glob(f"{glob.escape(name)}-*.mp4")) - set(paths) if force else ()
    for path in earlier:
        if _comment(path) == mark:
            path.unlink()
    return paths


def _comment(video: Path) -> str | None:
    av = extra("av")
    with suppress(av.FFmpegError), av.open(str(video.absolute()), format="mp4") as container:
        return container.metadata.get("comment")
    return None


def write_in_step(videos: Sequence[tuple[Path, Ints]], clock: Clock | None, path: Path) -> None:
    """One video that shows the given frames of each, side by side or, if there are more than three, in a grid."""
    across = len(videos) if len(videos) <= 3 else math.ceil(math.sqrt(len(videos)))
    down = -(-len(videos) // across)
    height = min(720, _TALLEST // down, *(len(next(frames_of(video)).pixels()) for video, _ in videos))
    sizes = [_size(video, height) for video, _ in videos]
    widths = [[width for _, width in sizes[start : start + across]] for start in range(0, len(videos), across)]
    corners = [(row * height, sum(own[:place])) for row, own in enumerate(widths) for place in range(len(own))]

    def tiled(pictures: Sequence[np.ndarray]) -> np.ndarray:
        whole = np.zeros((down * height, max(map(sum, widths)), 3), np.uint8)
        for (top, left), picture in zip(corners, pictures, strict=True):
            whole[top : top + height, left : left + picture.shape[1]] = picture
        return whole

    each = (_at(video, frames.tolist(), size) for (video, frames), size in zip(videos, sizes, strict=True))
    _write(path, map(tiled, zip(*each, strict=True)), clock or WITHOUT_RATE)


def write_copy(video: Path, clock: Clock, frames: int, path: Path, height: int) -> None:
    """A small H.264 copy whose first frame is at time 0, for a video that browsers cannot play."""
    _write(path, _at(video, range(frames), _size(video, height)), clock)


def preview(video: Path, clock: Clock, frames: int) -> str:
    """Such a copy as a data URI."""
    with TemporaryDirectory() as folder:
        write_copy(video, clock, frames, path := Path(folder, "preview.mp4"), 270)
        return "data:video/mp4;base64," + base64.b64encode(path.read_bytes()).decode()


def _size(video: Path, height: int) -> tuple[int, int]:
    """That height, and the width that keeps the video's shape."""
    shape = next(frames_of(video)).pixels().shape
    return height, max(2, round(shape[1] * height / shape[0]))


def _at(video: Path, wanted: Iterable[int], size: tuple[int, int]) -> Iterator[np.ndarray]:
    frames, reached = frames_of(video), -1
    for index in wanted:
        if index > reached:
            pixels, reached = next(islice(frames, index - reached - 1, None)).pixels(size), index
        yield pixels


def _write(path: Path, pictures: Iterable[np.ndarray], clock: Clock, first: int = 0, comment: str = "") -> None:
    av = extra("av")
    with (
        replacing(path) as scratch,
        av.open(str(scratch.absolute()), "w", options={"movflags": "+faststart"}) as container,
    ):
        container.metadata["comment"] = comment
        stream = container.add_stream(
            "h264", Fraction(clock.fps).limit_denominator(1001), {"preset": "veryfast", "bf": "0"}
        )
        stream.codec_context.time_base = Fraction(1, _TICKS)
        for i, picture in enumerate(pictures):
            even = np.ascontiguousarray(picture[: len(picture) // 2 * 2, : picture.shape[1] // 2 * 2])  # as H.264 needs
            if i == 0:
                stream.codec_context.height, stream.codec_context.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(even, "rgb24")
            frame.pts = round(_TICKS * float(clock.seconds(first + i) - clock.seconds(first)))
            frame.time_base = Fraction(1, _TICKS)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
