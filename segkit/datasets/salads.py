"""50Salads (Stein and McKenna, 2013)."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from segkit.core.errors import InputError
from segkit.core.options import headline
from segkit.core.recording import Entry
from segkit.core.segmentation import BACKGROUND, Segmentation
from segkit.datasets.folder import Folder
from segkit.datasets.layout import Layout
from segkit.formats.files import files_under, read_text, reading
from segkit.formats.labels.mappings import read_mapping
from segkit.formats.labels.spans import Target, from_frames, from_names

_CUT_AND_MIX, _DRESSING, _SERVE = "cut_and_mix_ingredients", "prepare_dressing", "serve_salad"
_INGREDIENTS = ("cucumber", "tomato", "cheese", "lettuce")
_COARSER = {  # a mid label's eval and high labels, for downloads that come without mapping files
    **{name: (name, name) for name in ("action_start", "action_end", BACKGROUND)},
    **{name: (name, _DRESSING) for name in ("add_oil", "add_pepper", "mix_dressing")},
    **{name: (name, _CUT_AND_MIX) for name in ("mix_ingredients", "peel_cucumber")},
    **{name: (name, _SERVE) for name in ("add_dressing", "serve_salad_onto_plate")},
    **dict.fromkeys(("add_salt", "add_vinegar"), ("null", _DRESSING)),
    **{f"cut_{name}": ("cut", _CUT_AND_MIX) for name in _INGREDIENTS},
    **{f"place_{name}_into_bowl": ("place", _CUT_AND_MIX) for name in _INGREDIENTS},
}
_TSA_SETTINGS = {"high": (5, 0.1, 0.1), "mid": (10, 0.4, 0.8), "eval": (10, 0.6, 0.6)}


@dataclass(frozen=True, kw_only=True)
class Salads(Folder):
    """Fifty videos of making a salad, labelled at three granularities."""

    aliases: ClassVar[tuple[str, ...]] = ("50salads", "fs", "salads")
    download: ClassVar[str] = (
        "Download 50Salads' features and ground truth from the links at https://github.com/Annusha/unsup_temp_embed "
        "and unpack them there, as features/, groundTruth/ and mapping/"
    )

    granularity: Literal["mid", "eval", "high"] = headline("mid")
    usual_fps: ClassVar[float | None] = 30.0

    @property
    def defaults(self) -> dict[str, Any]:
        actions, lr, tolerance = _TSA_SETTINGS[self.granularity]
        tsa = {"temporal.actions": actions, "tsa.lr": lr, "tsa.tolerance": tolerance, "tsa.epochs": 15}
        return tsa | ({"asot.balance": 0.11} if self.granularity == "eval" else {})

    def _official(self, root: Path) -> list[Entry]:
        files, entries = {path.name: path for path in files_under(root, [".avi", ".txt"])}, []
        for name in (name for name in files if re.fullmatch(r"rgb-\d+-\d\.avi", name)):
            beside = {"labels": f"{name[4:-4]}-activityAnnotation.txt", "timestamps": f"timestamps-{name[4:-4]}.txt"}
            held = {role: files[file] for role, file in beside.items() if file in files}
            entries.append(Entry(name[:-4], files={"video": files[name], **held}, labelled=len(held) == 2))
        return entries

    def _entry(self, layout: Layout, place: str) -> Entry:
        entry = super()._entry(layout, place)
        mapping = layout.mapping(f"mapping{self.granularity}") if self.granularity != "mid" else None
        return replace(entry, files={**entry.files, "mapping": mapping}) if mapping else entry

    def _truth(self, entry: Entry, target: Target) -> Segmentation:
        mid = _timestamped(entry) if "timestamps" in entry.files else super()._truth(entry, target)
        if self.granularity == "mid":
            return mid
        coarser = self._coarser(entry.files.get("mapping"))
        names = [str(segment.label).casefold() for segment in mid.segments]
        if missing := [name for name in names if name not in coarser]:
            where = entry.files.get("mapping", "50Salads' classes")
            raise InputError(f"{entry.files['labels']}: the label '{missing[0]}' is not in {where}")
        return from_names(entry.files["labels"], [coarser[name] for name in names], np.diff(mid.bounds).tolist())

    def _coarser(self, mapping: Path | None) -> dict[str, str]:
        standard = {name: levels[self.granularity == "high"] for name, levels in _COARSER.items()}
        if mapping is None:
            return standard
        numbers = read_mapping(mapping)
        first = {number: name for name, number in reversed(numbers.items())}
        return {name: f"{number} {standard.get(first[number], first[number])}" for name, number in numbers.items()}


def _timestamped(entry: Entry) -> Segmentation:
    """Mid labels from the official annotation. A gap between two actions joins the one before it."""
    path = entry.files["labels"]
    with reading(path, "50Salads' annotation, with its timestamps"):
        stamps = [int(line.split()[0]) for line in read_text(entry.files["timestamps"]).splitlines() if line.strip()]
        parts = re.findall(r"^\s*(\d+)\s+(\d+)\s+(\S+)_(?:prep|core|post)\s*$", read_text(path), re.M)
        firsts = sorted((int(np.searchsorted(stamps, int(start))), name) for start, _, name in parts)
        last = int(np.searchsorted(stamps, max(int(end) for _, end, _ in parts), side="right"))
    starts, names = zip((0, "action_start"), *firsts, (last, "action_end"), strict=True)
    return from_frames(path, list(zip(starts, [*starts[1:], len(stamps)], names, strict=True)))
