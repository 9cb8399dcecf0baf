"""Telling edited code from the code that gave a stored result."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def source_digest(*modules: str) -> str:
    """Eight hex digits for the files of those modules, and the Python files below any that is a package."""
    files: list[Path] = []
    for spec in filter(None, map(find_spec, sorted(set(modules) - {"__main__"}))):
        inside = [path for folder in spec.submodule_search_locations or [] for path in Path(folder).rglob("*.py")]
        files += sorted(inside) or [Path(spec.origin or "")]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files if path.is_file())).hexdigest()[:8]
