"""What every reader and writer needs from the file system."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from segkit.core.errors import InputError, SegkitError, unknown

MAX_TEXT_BYTES = 4 << 30
_START_BYTES = 1 << 18
_BYTES_A_CELL = 40
_LONGEST_TITLE = 300
_SQLITE = b"SQLite format 3\0"


def read_text(path: Path) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252, with \\n at the end of each line."""
    return _decoded(path, _within_limit(path).read_bytes())[0]


def read_start(path: Path) -> tuple[str, str, bool]:
    """The text of a file's first lines, its encoding, and whether its lines end in line feeds.

    A file of more lines than the limit on frames is refused.
    """
    from segkit.core.arrays import MAX_DIMS, MAX_FRAMES

    size = _within_limit(path).stat().st_size
    with path.open("rb") as file:
        start = file.read(_START_BYTES)
        for _ in range(max(1, 20 - start.count(b"\n"))):
            start += (line := file.readline(_BYTES_A_CELL * MAX_DIMS))
            if len(line) == _BYTES_A_CELL * MAX_DIMS and b"\r" not in line:
                raise InputError(f"{path}: a line is past the limit of {MAX_DIMS:,} dimensions")
        start += file.read(len(start) % 2 * start.startswith(b"\xff\xfe"))  # the second byte of a line end in UTF-16
        lines = start.count(b"\n")
        may_be_too_long = 2 * lines * size > MAX_FRAMES * len(start)
        while may_be_too_long and (block := file.read(1 << 20)):
            lines += block.count(b"\n")
            if lines > MAX_FRAMES + _LONGEST_TITLE:
                raise InputError(f"{path}: past the limit of {MAX_FRAMES:,} frames. Subsample or split it")
    return *_decoded(path, start), lines > 0


def _decoded(path: Path, data: bytes) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = found.unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n"), found.original_encoding or "utf-8"


def _within_limit(path: Path) -> Path:
    if existing(path).stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: past the limit of {MAX_TEXT_BYTES >> 30} GB for text. Save it as .npy")
    return path


def existing(path: Path) -> Path:
    """`path`, if it is a file."""
    if not path.is_file():
        raise InputError(f"{path}: {'a folder, not a file' if path.is_dir() else 'no such file'}")
    return path


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Report whatever another library's parser raises as a fault of the file."""
    existing(path)
    try:
        yield
    except SegkitError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{path}: cannot be read as {kind} ({error})") from error


def check_output(path: Path, suffixes: Sequence[str], force: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise unless `path` is of one of those types, and may be written."""
    if path.suffix.lower() not in suffixes:
        raise unknown("type of file", path.suffix, suffixes)
    guard_outputs([path], force, inputs)


def guard_outputs(paths: Iterable[Path], force: bool, inputs: Iterable[Path] = ()) -> None:
    """Raise unless all those files can be written without loss. Every command calls this before its work starts.

    Args:
        paths: The files to write.
        force: Whether a file that exists may be replaced. Nothing allows that for a store.
        inputs: Files that must never be written, whether they exist yet or not.
    """
    protected = {path.resolve() for path in inputs}
    for path in paths:
        if path.resolve() in protected:
            raise SegkitError(f"{path} is also an input, or another output. Choose another name")
        if path.is_dir() or _is_database(path):
            raise SegkitError(f"{path} is a {'folder' if path.is_dir() else 'store of runs'}. Choose another name")
        if path.exists() and not force:
            raise SegkitError(f"{path} exists. Pass --force to overwrite it")
        check_writable(path.parent)


def check_writable(folder: Path) -> None:
    """Raise unless files can be made in the folder, which need not exist yet."""
    nearest = next(one for one in (folder.absolute(), *folder.absolute().parents) if one.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise SegkitError(
            f"nothing can be written in {folder}: {nearest} is {'read-only' if nearest.is_dir() else 'a file'}"
        )


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` only if the block finishes, so that no reader meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(6).hex()}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def files_under(folder: Path, suffixes: Collection[str] | None = None) -> list[Path]:
    """The files at any depth, in natural order, without hidden ones and those that editors leave behind."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = filter(visible, folders)
        found += [Path(parent, name) for name in names if visible(name)]
    return sorted((path for path in found if suffixes is None or path.suffix.lower() in suffixes), key=natural)


def visible(name: str) -> bool:
    """Whether a file or folder is the user's own, not one that a system or editor put there."""
    return not name.startswith((".", "~$", "__MACOSX")) and name.lower() not in {"thumbs.db", "desktop.ini"}


def natural(name: object) -> list[str | int]:
    """A sort key that puts clip2 before clip10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", str(name)))]


def relative_url(target: Path, document: Path) -> str:
    """The link by which `document` finds `target`, so that the two can be moved together."""
    return "./" + quote(Path(os.path.relpath(target, document.parent)).as_posix())


def digest(path: Path) -> str:
    """The SHA-256 of a file's bytes, or of the digests of a folder's files."""
    if path.is_dir():
        return hashlib.sha256("".join(map(digest, files_under(path))).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
