"""Finding a dataset's folders, in the layouts that downloads unpack to."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from segkit.core.errors import InputError
from segkit.core.notes import note
from segkit.finding import recordings_under
from segkit.formats.files import files_under, read_text, visible
from segkit.label_files import own_name
from segkit.video.decoding import VIDEO_SUFFIXES

_FEATURES = ("features", "breakfastdata")
_VIDEOS = ("videos", "frames")
_LABELS = ("groundtruth", "segmentationcoarse", "labels", "annotations")
_MAPPINGS = ("mapping", "mappping")  # the second is how TSA's code spells it
_DEPTH = 3
SPLITS = {"train": "train", "training": "train", "val": "val", "validation": "val", "test": "val"}


@dataclass(frozen=True)
class Layout:
    """The folder that holds `features/` or `videos/`, and what lies beside that."""

    base: Path

    @cached_property
    def is_mstcn(self) -> bool:
        """MS-TCN's archive, which stores dims x frames, has its mapping at the top."""
        return child(self.base, "mappingtxt") is not None or child(self.base, "splits") is not None

    @property
    def title(self) -> str:
        kind = "MS-TCN" if self.is_mstcn else "CTE" if self.mapping("mapping") else "plain"
        folders = filter(None, (child(self.base, *names) for names in (_FEATURES, _VIDEOS, _LABELS, _MAPPINGS)))
        return f"{kind} ({', '.join(folder.name + '/' for folder in folders)})"

    @cached_property
    def inputs(self) -> dict[str, Path]:
        """Each recording's file, by its path below `features/` or `videos/` without the extension."""
        for folder in filter(None, (child(self.base, *_FEATURES), child(self.base, *_VIDEOS))):
            paths = recordings_under(folder) if folder.is_dir() else []
            places = (
                (path if path.is_dir() else path.with_suffix("")).relative_to(folder).as_posix() for path in paths
            )
            if paths:
                return _one_each(zip((place.removeprefix(f"{folder.name}/") for place in places), paths, strict=True))
        return {}

    @cached_property
    def names(self) -> dict[str, str]:
        """What each of `inputs` is called: its file's name, or its whole path where that name is not unique."""
        stems = Counter(Path(place).name for place in self.inputs)
        return {place: Path(place).name if stems[Path(place).name] == 1 else place for place in self.inputs}

    @cached_property
    def labels(self) -> LabelFolder:
        return LabelFolder(child(self.base, *_LABELS))

    def label_file(self, place: str) -> Path | None:
        """The labels for one of `inputs`."""
        return self.labels.find(place, by_name=self.names[place] == Path(place).name)

    @cached_property
    def _listed_splits(self) -> dict[str, str]:
        """From the first train list and the first val or test list in splits/."""
        folder = child(self.base, "splits")
        lists = files_under(folder) if folder and folder.is_dir() else []
        firsts = {SPLITS.get(re.split(r"[\W_]", path.name.lower())[0]): path for path in reversed(lists)}
        return {
            _without_extensions(Path(line.strip())).name.casefold(): split
            for split, path in firsts.items()
            if split
            for line in read_text(path).splitlines()
            if line.strip()
        }

    def split(self, place: str) -> str | None:
        """Whether one of `inputs` is in "train" or "val", by the folder that it is in or the list that names it."""
        folders = [SPLITS[part] for part in place.lower().split("/")[:-1] if part in SPLITS]
        return folders[0] if folders else self._listed_splits.get(Path(place).name.casefold())

    def mapping(self, name: str) -> Path | None:
        """The mapping file `name`.txt, wherever this layout keeps it."""
        parents = filter(None, (self.base, child(self.base, *_LABELS)))
        folders = [self.base, *filter(None, (child(parent, *_MAPPINGS) for parent in parents))]
        return next(filter(None, (child(folder, f"{name}txt", f"{name}csv") for folder in folders)), None)


@dataclass(frozen=True)
class LabelFolder:
    """Label files, which may have any extension or none, and may lie in subfolders."""

    folder: Path | None

    @cached_property
    def places(self) -> dict[str, Path]:
        """Each file, by its path below the folder without the extension."""
        paths = [
            path
            for path in (files_under(self.folder) if self.folder else [])
            if path.suffix.lower() not in (".pkl", ".xml", ".bak", ".pfsx", ".html")
            and not path.stem.lower().endswith(("_idt", "readme"))
            and plain(path.parent.name) not in _MAPPINGS
        ]
        return _one_each((_without_extensions(path).relative_to(self.folder or "").as_posix(), path) for path in paths)

    def find(self, place: str, by_name: bool = True) -> Path | None:
        """The file of that name in a subfolder of that name; else, with `by_name`, the only one of that name."""
        parts = _without_extensions(Path(place)).as_posix().casefold().split("/")
        found = self._by_name.get(parts[-1], [])
        beside = [path for path in found if parts[-2:-1] == [path.parent.name.casefold()]]
        return beside[0] if beside else found[0] if by_name and len(found) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for place, path in self.places.items():
            found.setdefault(Path(place).name.casefold(), []).append(path)
        return found


def _one_each(files: Iterable[tuple[str, Path]]) -> dict[str, Path]:
    """A file for each place. Of several, the one changed last, with a note."""
    found: dict[str, list[Path]] = {}
    for place, path in files:
        found.setdefault(place, []).append(path)
    chosen = {
        place: max(paths, key=lambda path: path.stat().st_mtime) if paths[1:] else paths[0]
        for place, paths in found.items()
    }
    if doubled := [place for place, paths in found.items() if paths[1:]]:
        note(f"{len(doubled)} recordings have several files. The newest of each is used, such as {chosen[doubled[0]]}")
    return chosen


def _without_extensions(path: Path) -> Path:
    """Also without that of a video, as in take.avi.labels."""
    path = path.with_name(own_name(path))
    return path.with_suffix("") if path.suffix.lower() in VIDEO_SUFFIXES else path


def find_layout(root: Path, aliases: tuple[str, ...]) -> Layout | None:
    """The layout at `root` or a little below. Among several datasets, the one in a folder named like an alias."""
    for level in _levels(root, _DEPTH):
        found = [layout for layout in map(Layout, level) if layout.inputs]
        named = [one for one in found if any(plain(part) in aliases for part in one.base.relative_to(root).parts)]
        if len(named or found) > 1:
            names = ", ".join(layout.base.name for layout in found)
            raise InputError(f"{root} holds several datasets ({names}). Give one as --root")
        if found:
            return (named or found)[0]
    return None


def folder_near(root: Path, name: str) -> Path | None:
    """The folder called `name` in `root`, or one level deeper."""
    return next((folder for level in _levels(root, 2) for folder in level if plain(folder.name) == name), None)


def _levels(root: Path, depth: int) -> Iterator[list[Path]]:
    level = [root] if root.is_dir() else []
    yield level
    for _ in range(depth):
        level = [path for folder in level for path in sorted(folder.iterdir()) if visible(path.name) and path.is_dir()]
        yield level


def child(folder: Path, *names: str) -> Path | None:
    """The first of `names` in the folder, whatever its letter case and punctuation."""
    held = {plain(path.name): path for path in folder.iterdir()} if folder.is_dir() else {}
    return next((held[name] for name in names if name in held), None)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
