"""Videos and pictures made from results. They carry no sound."""

import base64
import glob
import io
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


def write_side_by_side(first: Path, second: Path, mapping: Ints, clock: Clock | None, path: Path) -> None:
    """The first video at its own pace, and beside each frame the second's that `mapping` gives."""
    height = min(720, *(len(next(frames_of(video)).pixels()) for video in (first, second)))
    left, right = (
        _at(first, range(len(mapping)), _size(first, height)),
        _at(second, mapping.tolist(), _size(second, height)),
    )
    _write(path, map(np.hstack, zip(left, right, strict=True)), clock or WITHOUT_RATE)


def preview(video: Path, found: Segmentation) -> str:
    """A small H.264 copy as a data URI, for a video that browsers cannot play."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "preview.mp4")
        _write(path, _at(video, range(found.frames), _size(video, 270)), found.clock or WITHOUT_RATE)
        return "data:video/mp4;base64," + base64.b64encode(path.read_bytes()).decode()


def thumbnails(video: Path, frames: Sequence[int]) -> list[str]:
    """Those frames, in rising order, as JPEG data URIs."""
    from PIL import Image

    uris = []
    for pixels in _at(video, frames, _size(video, 90)):
        Image.fromarray(pixels).save(output := io.BytesIO(), "JPEG")
        uris.append("data:image/jpeg;base64," + base64.b64encode(output.getvalue()).decode())
    return uris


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
        stream = container.add_stream("h264", Fraction(clock.fps).limit_denominator(1001), {"preset": "veryfast"})
        stream.codec_context.time_base = Fraction(1, _TICKS)
        for i, picture in enumerate(pictures):
            even = np.ascontiguousarray(picture[: len(picture) // 2 * 2, : picture.shape[1] // 2 * 2])  # as H.264 needs
            if i == 0:
                stream.height, stream.width = even.shape[:2]
            frame = av.VideoFrame.from_ndarray(even, "rgb24")
            frame.pts = round(_TICKS * float(clock.seconds(first + i) - clock.seconds(first)))
            frame.time_base = Fraction(1, _TICKS)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
