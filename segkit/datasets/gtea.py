"""GTEA (Fathi, Ren and Rehg, 2011)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from segkit.datasets.folder import Folder


@dataclass(frozen=True, kw_only=True)
class GTEA(Folder):
    """Seven kitchen activities seen from the head, 28 videos."""

    aliases: ClassVar[tuple[str, ...]] = ("gtea",)
    download: ClassVar[str] = (
        "Download MS-TCN's data.zip from https://zenodo.org/record/3625992 and unpack its gtea folder there"
    )
    defaults: ClassVar[dict[str, Any]] = {"temporal.actions": 7}

    usual_fps: ClassVar[float | None] = 15.0

    def _activity(self, place: str) -> str:
        words = Path(place).name.split("_")  # S1_Coffee_C1
        return words[1] if len(words) > 1 else "all"
