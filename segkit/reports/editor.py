"""The page on which segments are watched and corrected, alone in a file or served by `segkit edit`."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.arrays import Floats, principal_axes
from segkit.core.clock import Clock
from segkit.core.recording import Recording
from segkit.formats.files import relative_url
from segkit.formats.labels.segment_files import Annotation, segment_record
from segkit.reports.pages import render_page, write_text
from segkit.video.decoding import playback_of
from segkit.video.rendering import WITHOUT_RATE, preview

_MOST_CHANNELS = 48
_COMPONENTS = 24
_MOST_LEVELS = 1_500_000
_SAMPLED_ROWS = 2000


def write_editor(path: Path, annotation: Annotation) -> None:
    """The page finds the video by its relative path or, if browsers cannot play that, holds a small copy."""
    found, media = annotation.segmentation, annotation.media
    about = details(annotation, relative_url(media, path) if media else "")
    if media and about["video"]["is_copy"]:
        about["video"]["address"] = preview(media, video_clock(annotation), found.frames)
    state = [[segment_record(segment) | {"label": str(segment.label)} for segment in found.without_clock().segments]]
    # Edits are kept under this key, so a page that is written again with other segments starts from those.
    key = hashlib.sha256(json.dumps([str(path.absolute().parent), annotation.name, state]).encode()).hexdigest()
    write_text(path, editor_page({annotation.name: found.frames}, state=state, key=key, details=about))


def editor_page(frames: Mapping[str, int], exports: Sequence[str] = (), **held: Any) -> str:
    """The page's HTML.

    Args:
        frames: The length of each recording, by name.
        exports: The types of file that its server can write; none if it has no server.
        **held: What a page without a server holds itself.
    """
    recordings = [{"name": name, "frames": count} for name, count in frames.items()]
    return render_page("editor.html", data={"recordings": recordings, **held}, exports=exports, modules=import_map())


def import_map() -> dict[str, Any]:
    """The page's modules, each as a data URI under the name by which the others import it."""
    scripts = (
        one for one in files("segkit.reports").joinpath("templates/editor").iterdir() if one.name.endswith(".js")
    )
    return {
        "imports": {
            f"segkit/{one.name[:-3]}": f"data:text/javascript;base64,{_text(one.read_bytes())}" for one in scripts
        }
    }


def details(annotation: Annotation, video_address: str) -> dict[str, Any]:
    """What the page needs to show a recording: its clock, its signals and its video."""
    found, recording = annotation.segmentation, annotation.recording
    return {
        "clock": _clock(found.clock, found.frames) if found.clock else None,
        "signals": _signals(recording) if recording else None,
        "video": _video(annotation, annotation.media, video_address) if annotation.media else None,
    }


def video_clock(annotation: Annotation) -> Clock:
    """When a player shows each frame, whatever rate the user gave."""
    own = annotation.recording.video_clock if annotation.recording else None
    return own or annotation.segmentation.clock or WITHOUT_RATE


def needs_copy(annotation: Annotation, media: Path) -> bool:
    """Whether browsers would not show the video's frames reliably. Chromium misses some reordered, uneven frames."""
    playback, is_even = playback_of(media), video_clock(annotation).even_rate(annotation.segmentation.frames)
    return not playback.suits_browsers or (playback.reorders and not is_even)


def _video(annotation: Annotation, media: Path, address: str) -> dict[str, Any]:
    frames, playback = annotation.segmentation.frames, playback_of(media)
    clock = video_clock(annotation)
    about = {"address": address, "shape": playback.shape, "is_copy": needs_copy(annotation, media)}
    if not about["is_copy"]:
        stated = {"duration": playback.duration, "bytes": media.stat().st_size}
        return about | stated | {"clock": _clock(clock, frames)}
    from_zero = Clock(clock.fps, None if clock.edges is None else clock.edges - clock.edges[0])
    return about | {"duration": float(from_zero.seconds(frames)), "clock": _clock(from_zero, frames)}


def _clock(clock: Clock, frames: int) -> dict[str, Any]:
    seconds = clock.seconds(np.arange(frames + 1))
    rate = clock.even_rate(frames)
    is_even = rate is not None and np.abs(seconds - seconds[0] - np.arange(frames + 1) / rate).max() < 0.1 / rate
    edges = None if is_even else _text(seconds.astype("<f8").tobytes())
    return {"fps": rate or clock.fps, "start": float(seconds[0]), "edges": edges}


def _signals(recording: Recording) -> dict[str, Any]:
    """Each channel as bytes or, if there are too many, the principal components. Pooled rows keep their extremes."""
    values, starts = recording.series.features, recording.row_edges[:-1]
    sample: Floats = values[:: len(values) // _SAMPLED_ROWS + 1].astype(np.float32)
    names = list(recording.channels or (f"channel {i + 1}" for i in range(values.shape[1])))
    title = f"{len(names)} channels"
    if len(names) > _MOST_CHANNELS:
        axes = _components(sample - sample.mean(axis=0))
        values, sample, title = values @ axes, sample @ axes, f"{axes.shape[1]} principal components of {title}"
        names = [f"component {i + 1}" for i in range(axes.shape[1])]
    if values.size > _MOST_LEVELS:
        firsts = np.arange(0, len(values) - 1, 2 * (values.size // _MOST_LEVELS + 1))
        extremes = [extreme.reduceat(values, firsts) for extreme in (np.minimum, np.maximum)]
        middles = (firsts + np.append(firsts[1:], len(values))) // 2
        values, starts = (
            np.stack(extremes, axis=1).reshape(-1, len(names)),
            starts[np.column_stack([firsts, middles]).ravel()],
        )
    low, high = np.quantile(sample, [0.002, 0.998], axis=0)
    levels = (255 * (values - low) / np.where(high > low, high - low, 1)).clip(0, 255).astype(np.uint8)
    return {
        "names": names,
        "title": title,
        "missing": recording.missing,
        "levels": _text(levels.tobytes()),
        "starts": _text(starts.astype("<i4").tobytes()),
    }


def _components(centred: Floats) -> Floats:
    basis = principal_axes(centred, _COMPONENTS)
    return basis @ np.linalg.svd(centred @ basis, full_matrices=False)[2].T


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
