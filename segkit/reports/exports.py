"""Writing segments in the type of file that a path or `--as` names."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from segkit.core.errors import InputError, UsageError, unknown
from segkit.formats.files import guard_outputs, replacing
from segkit.formats.labels import label_studio, segment_files
from segkit.formats.labels.elan import write_elan
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.webvtt import write_webvtt
from segkit.reports.editor import write_editor
from segkit.reports.overview import write_timelines


def _write_tasks(path: Path, annotations: Sequence[Annotation]) -> None:
    label_studio.write_tasks(path, {one.name: (str(one.media or one.name), one.segmentation) for one in annotations})


_FOR_MANY: dict[str, Callable[[Path, Sequence[Annotation]], None]] = {
    "labelstudio": _write_tasks,
    "csv": segment_files.write_table,
    "tsv": partial(segment_files.write_table, delimiter="\t"),
    "json": segment_files.write_json,
    **dict.fromkeys(("png", "pdf", "svg"), write_timelines),
}
_FOR_ONE: dict[str, Callable[[Path, Annotation], None]] = {
    "txt": segment_files.write_frame_text,
    "npy": segment_files.write_frame_array,
    "eaf": write_elan,
    "vtt": write_webvtt,
    "html": write_editor,
}
_SUFFIXES = {kind: f".{kind}" for kind in _FOR_MANY | _FOR_ONE} | {"labelstudio": ".labelstudio.json"}
KINDS = tuple(_SUFFIXES)


@dataclass(frozen=True)
class Destination:
    """Where each recording's segments will go. It is checked when it is made, before any work."""

    output: Path
    kind: str
    paths: dict[str, Path]

    @classmethod
    def of(
        cls, output: Path, kind: str | None, names: Sequence[str], force: bool, inputs: Iterable[Path] = ()
    ) -> Destination:
        is_folder = output.is_dir() or not output.suffix
        by_name = next((kind for kind, suffix in _SUFFIXES.items() if output.name.lower().endswith(suffix)), None)
        kind = kind.lower().lstrip(".") if kind else "csv" if is_folder else by_name
        if kind not in _SUFFIXES:
            raise unknown("type of file", kind or output.suffix, _SUFFIXES.values())
        if kind in _FOR_ONE and len(names) > 1 and not is_folder:
            raise UsageError(
                f"a {_SUFFIXES[kind]} file holds one recording. For {len(names)}, pass -o FOLDER --as {kind}"
            )
        paths = {name: output / f"{name}{_SUFFIXES[kind]}" if is_folder else output for name in names}
        if is_folder and (
            outside := [name for name, path in paths.items() if ".." in Path(name).parts or output not in path.parents]
        ):
            raise UsageError(f"the recording '{outside[0]}' would be written outside {output}")
        beside = [path.with_suffix(".xml") for path in paths.values() if kind == "labelstudio"]
        guard_outputs([*paths.values(), *beside], force, inputs)
        return cls(output, kind, paths)

    def with_more(self, names: Sequence[str], force: bool, inputs: Iterable[Path]) -> Destination:
        """With places for recordings whose names became known only when their file was read."""
        return replace(self, paths=self.paths | self.of(self.output, self.kind, names, force, inputs).paths)

    @property
    def folders(self) -> list[Path]:
        """The output, if it is a folder."""
        return [] if self.output in self.paths.values() else [self.output]

    def write(self, annotations: Sequence[Annotation]) -> list[Path]:
        files: dict[Path, list[Annotation]] = {}
        for annotation in annotations:
            files.setdefault(self.paths[annotation.name], []).append(annotation)
        faults = []
        for path, held in files.items():
            try:
                self._write(path, held)
            except InputError as error:  # the other files go on
                faults.append(str(error))
        if faults:
            raise InputError(f"{faults[0]}. {len(files) - len(faults)} of {len(files)} files are written")
        return list(files)

    def _write(self, path: Path, held: Sequence[Annotation]) -> None:
        with replacing(path) as scratch:
            _FOR_MANY[self.kind](scratch, held) if self.kind in _FOR_MANY else _FOR_ONE[self.kind](scratch, held[0])
        if self.kind == "labelstudio":
            label_studio.write_interface(path.with_suffix(".xml"), [one.segmentation for one in held])
