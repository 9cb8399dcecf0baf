"""A pairing of two recordings as a table, as JSON and as files."""

import json
from pathlib import Path
from typing import Any

from segkit.align.pairs import Pairing
from segkit.formats.files import replacing
from segkit.reports.grid import Grid
from segkit.reports.pair_plot import pair_figure
from segkit.reports.style import PICTURE_SUFFIXES, save
from segkit.video.rendering import write_side_by_side

SUFFIXES = (".csv", ".json", ".mp4", *PICTURE_SUFFIXES)


def pairing_json(pairing: Pairing) -> dict[str, Any]:
    both = (pairing.first, pairing.second)
    return {
        "names": [one.name for one in both],
        "frames": [one.frames for one in both],
        "cost": pairing.rows.cost,
        "mapping": pairing.mapping.tolist(),
        "path": pairing.path.tolist(),
    }


def pairing_grid(pairing: Pairing, most: int | None = None) -> Grid:
    """Each frame of the first recording, or `most` of them, beside its match."""
    mapping = pairing.mapping
    frames = sorted({*range(0, len(mapping), -(-len(mapping) // (most or len(mapping)))), len(mapping) - 1})
    columns = {"a_frame": frames, "b_frame": mapping[frames].tolist()}
    if pairing.first.clock and pairing.second.clock:
        columns["a_seconds"] = pairing.first.clock.seconds(frames).round(3).tolist()
        columns["b_seconds"] = pairing.second.clock.seconds(mapping[frames]).round(3).tolist()
    title = f"{pairing.first.name} to {pairing.second.name}: cost {pairing.rows.cost:.6g}"
    footnotes = [f"{len(frames)} of {len(mapping)} frames; --format csv gives all."] * (len(frames) < len(mapping))
    return Grid(list(columns), list(map(list, zip(*columns.values(), strict=True))), title, footnotes)


def write_pairing(path: Path, pairing: Pairing, sources: tuple[Path, Path]) -> None:
    suffix = path.suffix.lower()
    if suffix in PICTURE_SUFFIXES:
        save(pair_figure(pairing), path)
    elif suffix == ".mp4":
        write_side_by_side(*sources, pairing.mapping, pairing.first.clock, path)
    else:
        with replacing(path) as scratch:
            scratch.write_text(pairing_grid(pairing).csv() if suffix == ".csv" else json.dumps(pairing_json(pairing)))
