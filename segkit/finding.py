"""Finding the recordings in the files and folders that a user names."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from segkit.core.errors import InputError, UsageError
from segkit.formats.files import existing, files_under, natural
from segkit.formats.labels.span_tables import OWN_COLUMNS
from segkit.label_files import label_files
from segkit.registry.readers import suffixes
from segkit.video.decoding import is_video, pictures_in

_RESULTS_MARK = ".segkit-results"
_BESIDE_RECORDINGS = ("groundtruth", "labels", "annotations", "mapping", "mapping.txt", "splits")


def find_inputs(paths: Sequence[Path]) -> dict[str, Path]:
    """The recordings in those files and folders, by name: the file's, or as much of its path as makes it unique."""
    found: list[Path] = []
    for path in paths:
        inside = recordings_under(path) if path.is_dir() else [existing(path)]
        if not inside:
            raise InputError(
                f"{path}: the folder holds no feature file ({', '.join(sorted(suffixes('read')))}) or video"
            )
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


def find_inputs_and_labels(inputs: Sequence[Path], labels: Path | None) -> tuple[dict[str, Path], list[Path]]:
    """The recordings by name, and the label files. A label file among the recordings is not one of them."""
    files = find_inputs(inputs)
    if labels is None:
        return files, []
    if labels.resolve() in (path.resolve() for path in inputs):
        raise UsageError(f"{labels} cannot be both an input and the labels. Name the recordings, or move the labels")
    files = {name: path for name, path in files.items() if not path.resolve().is_relative_to(labels.resolve())} or files
    return files, list(label_files([labels], files.values()).values())


def recordings_under(folder: Path) -> list[Path]:
    """The feature files, videos and folders of frames at any depth, without labels and without segkit's own results.

    A table beside a video of its name holds that video's labels. Features in features/ stand for their video.
    """
    results = [mark.parent for mark in folder.glob(f"*/**/{_RESULTS_MARK}")]
    top = {path.name.lower(): path for path in folder.iterdir()}
    is_dataset = any(name in top and top[name].is_dir() for name in ("features", "videos"))
    skipped = [*results, *(top[name] for name in _BESIDE_RECORDINGS if is_dataset and name in top)]
    files = [path for path in files_under(folder) if not any(map(path.is_relative_to, skipped))]

    known = suffixes("read")
    tables = [path for path in files if path.suffix.lower() in known and path.stem.lower() != "readme"]
    videos = [path for path in files if path.suffix.lower() not in known and is_video(path, or_sound=False)]
    others = Counter(path.parent for path in [*videos, *tables])  # a few plots beside feature files are no video
    pictures = [one for one in {path.parent for path in files} if len(pictures_in(one)) > max(1, 10 * others[one])]
    filmed = {path.with_suffix("") for path in videos}
    tables = [one for one in tables if one.parent not in pictures and one.with_suffix("") not in filmed]
    extracted = {path.stem for path in tables if "features" in top and path.is_relative_to(top["features"])}
    footage = [path for path in [*videos, *pictures] if path.stem not in extracted]
    return sorted([*footage, *(path for path in tables if not _is_own_table(path))], key=natural)


def mark_results(folders: Iterable[Path], inputs: Sequence[Path]) -> None:
    """Make and mark each new folder for results that lies within an input, so that it is never read as input."""
    for folder in folders:
        if not folder.exists() and any(folder.resolve().is_relative_to(path.resolve()) for path in inputs):
            folder.mkdir(parents=True)
            (folder / _RESULTS_MARK).write_text("segkit does not look for recordings in this folder.\n")


def _is_own_table(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".tsv"):
        return False
    with path.open("rb") as file:
        return file.read(40).replace(b"\t", b",").startswith(",".join(OWN_COLUMNS).encode())
