"""Writing segments, clips and features from Python."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from segkit.core.errors import UsageError
from segkit.core.progress import advance
from segkit.core.segmentation import Segmentation
from segkit.finding import find_inputs
from segkit.formats.files import check_output, guard_outputs
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.recordings.writing import WRITTEN_SUFFIXES, write_features
from segkit.reading import InputOptions, Source, is_video_source
from segkit.reports.exports import Destination
from segkit.video.rendering import write_clips

Place = str | os.PathLike[str]


def save(
    results: Segmentation | Mapping[str, Segmentation],
    path: Place,
    kind: str | None = None,
    *,
    recording: Source | None = None,
    force: bool = True,
    **options: Any,
) -> list[Path]:
    """Write segments in any type of file that `segkit segment -o` has.

    Args:
        results: One recording's segments, or several by name.
        path: A file, typed by its extension, or a folder.
        kind: The type, such as "eaf". Default: by the path, and "csv" in a folder.
        recording: What the only segments describe. Pages, ELAN and Label Studio then link to its video, and pages
            show its signals.
        force: Whether to overwrite files. The recording and a store never are.
        **options: How to read the recording, as for `segkit.segment`.

    Returns:
        The files.
    """
    if not isinstance(results, Segmentation):
        if recording is not None:
            raise UsageError("recording goes with the segments of one recording")
        annotations = [Annotation(name, found) for name, found in results.items()]
    else:
        read = None if recording is None else InputOptions(**options).loader.read(recording)
        name = read.name if read and read.source else Path(path).name.removesuffix(".labelstudio.json")
        annotations = [Annotation(name if read and read.source else Path(name).stem, results, read)]
    inputs = [one.recording.source for one in annotations if one.recording and one.recording.source]
    return Destination.of(Path(path), kind, [one.name for one in annotations], force, inputs).write(annotations)


def clips(video: Place, found: Segmentation, folder: Place, force: bool = False) -> list[Path]:
    """Cut a video into one MP4 for each segment.

    Args:
        video: Its path.
        found: Its segments.
        folder: Where to write the clips.
        force: Whether to replace this video's earlier clips.

    Returns:
        The clips' files.
    """
    if not is_video_source(video):
        raise UsageError(f"{video} is no video")
    return write_clips(Path(video), found, Path(folder), Path(video).stem, force)


def extract(
    inputs: Place | Sequence[Place], folder: Place, kind: str = "npy", force: bool = False, **options: Any
) -> list[Path]:
    """Write recordings' features, a row for every frame. Frames that were not sampled repeat the nearest row.

    Args:
        inputs: Videos or other recordings, or folders of them.
        folder: Where to write a file for each.
        kind: "npy", "txt", or "csv" or "tsv" with a time column.
        force: Whether to overwrite files.
        **options: How to read them, as for `segkit.segment`.

    Returns:
        The files.
    """
    loader = InputOptions(**options).loader
    files = find_inputs([Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs)))
    paths = [Path(folder, f"{name}.{kind.lower().lstrip('.')}") for name in files]
    check_output(paths[0], WRITTEN_SUFFIXES, force)
    guard_outputs(paths, force, files.values())
    for done, (source, path) in enumerate(zip(files.values(), paths, strict=True), 1):
        found = loader.read(source)
        rows = np.repeat(found.series.features, np.diff(found.row_edges), axis=0)
        for start, end in found.missing:
            rows[start:end] = np.nan
        write_features(path, rows, found.clock.seconds(np.arange(len(rows))) if found.clock else None, found.channels)
        advance("videos", done, len(paths))
    return paths
