"""A pairing of two recordings as a table, as JSON and as files; and the occurrences of an example as a table."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from segkit.align.pairs import Pairing
from segkit.align.searching import Occurrence
from segkit.core.arrays import Ints
from segkit.core.errors import UsageError
from segkit.core.recording import Recording
from segkit.formats.files import check_output, replacing
from segkit.reports.grid import Grid
from segkit.reports.pair_plot import pair_figure
from segkit.reports.style import PICTURE_SUFFIXES, save
from segkit.video.rendering import write_in_step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".csv", ".json", ".mp4", *PICTURE_SUFFIXES)


def pairing_json(pairing: Pairing) -> dict[str, Any]:
    both = (pairing.first.recording, pairing.second.recording)
    return {
        "names": [one.name for one in both],
        "frames": [one.frames for one in both],
        "match": pairing.match,
        "belongs": pairing.belongs,
        "cost": pairing.cost,
        "mapping": pairing.mapping.tolist(),
        "path": pairing.path.tolist(),
    }


def pairing_grid(pairing: Pairing, most: int | None = None) -> Grid:
    """Each frame of the first recording, or `most` of them, beside its match."""
    first, second, mapping = pairing.first.recording, pairing.second.recording, pairing.mapping
    frames = spread(len(mapping), most)
    columns = {"a_frame": frames, "b_frame": mapping[frames].tolist()}
    if first.clock and second.clock:
        seconds = second.clock.seconds(np.ma.getdata(mapping)[frames]).round(3)
        columns["a_seconds"] = first.clock.seconds(frames).round(3).tolist()
        columns["b_seconds"] = np.ma.masked_array(seconds, np.ma.getmaskarray(mapping)[frames]).tolist()
    title = f"{first.name} to {second.name}: match {pairing.match:.2f}"
    footnotes = [f"{len(frames)} of {len(mapping)} frames; --format csv gives all."] * (len(frames) < len(mapping))
    return Grid(list(columns), list(map(list, zip(*columns.values(), strict=True))), title, footnotes)


def spread(frames: int, most: int | None) -> list[int]:
    """All frames, or about `most` that are evenly spaced, with the first and the last."""
    return sorted({*range(0, frames, -(-frames // (most or frames))), frames - 1})


def occurrence_grid(found: Sequence[Occurrence], query: str, searched: Recording) -> Grid:
    columns = ["start", "end", "match", *["start_seconds", "end_seconds"] * bool(searched.clock)]
    title = f"{query} in {searched.name}: {len(found) or 'no'} occurrence{'s' * (len(found) != 1)}"
    return Grid(columns, [list(astuple(one)[: len(columns)]) for one in found], title)


def write_pairing(pairing: Pairing, path: Path) -> None:
    first, second = pairing.first.recording, pairing.second.recording
    shown = [(first, np.arange(first.frames)), (second, np.ma.getdata(pairing.mapping))]
    write_aligned(
        path, shown, lambda: pair_figure(pairing), lambda: pairing_grid(pairing), lambda: pairing_json(pairing)
    )


def write_aligned(
    path: Path,
    shown: Sequence[tuple[Recording, Ints]],
    figure: Callable[[], Figure],
    grid: Callable[[], Grid],
    data: Callable[[], Any],
) -> None:
    """Write the form that the path's extension asks for. A video shows those frames of those recordings."""
    suffix = path.suffix.lower()
    check_output(path, SUFFIXES, True, [one.source for one, _ in shown if one.source])
    if suffix in PICTURE_SUFFIXES:
        save(figure(), path)
    elif suffix == ".mp4":
        videos = [(one.source, frames) for one, frames in shown if one.is_video and one.source]
        if len(videos) < len(shown):
            raise UsageError(f"{path}: showing recordings in step needs all of them to be videos")
        write_in_step(videos, shown[0][0].clock, path)
    else:
        with replacing(path) as scratch:
            scratch.write_text(grid().csv() if suffix == ".csv" else json.dumps(data()), encoding="utf-8")
