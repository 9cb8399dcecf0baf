"""The maps from label names to class numbers that come with datasets."""

import re
from pathlib import Path

from segkit.core.errors import InputError
from segkit.formats.files import read_text

_ID_FIRST = re.compile(r'\W*?(?P<id>-?\d+)"?[\s,;:=|]+"?(?P<name>.*?\S)["\s,;]*')
_ID_LAST = re.compile(r'[\s"]*(?P<name>.*?\S)"?[\s,;:=|]+"?(?P<id>-?\d+)["\s,;]*')


def read_mapping(path: Path) -> dict[str, int]:
    """Each name's class number, by its case-folded name. Several names may share a number."""
    lines = {number: line[:1000] for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip(' \t,;|"')}
    readings = ([pattern.fullmatch(line) for line in lines.values()] for pattern in (_ID_FIRST, _ID_LAST))
    matches = max(readings, key=lambda found: sum(map(bool, found)))
    if not any(matches):
        raise InputError(f"{path}: expected a class number and a name on each line")
    mapping: dict[str, int] = {}
    for (number, line), match in zip(lines.items(), matches, strict=True):
        if match is None:
            if mapping and not line.startswith("#"):
                raise InputError(f"{path}, line {number}: expected a class number and a name")
        elif mapping.setdefault(" ".join(match["name"].split()).casefold(), int(match["id"])) != int(match["id"]):
            raise InputError(f"{path}, line {number}: '{match['name']}' already has another number")
    return mapping
