"""Choosing the reader of a file. Those of plugins are asked before segkit's own."""

from functools import cache
from typing import Any

from segkit.core.errors import SegkitError, unknown
from segkit.core.notes import note
from segkit.formats.input_file import InputFile
from segkit.registry.discovery import DISTRIBUTION, installed

ANY_SUFFIX = "*"


@cache
def readers(method: str) -> dict[str, Any]:
    """The installed readers that have `method`: "read" for recordings, or "read_labels"."""
    listings = [listing for listing in installed().listings.values() if listing.kind == "reader"]
    found = {}
    for listing in sorted(listings, key=lambda listing: listing.package == DISTRIBUTION):
        try:
            reader = listing.load()
        except SegkitError as error:
            note(str(error))
            continue
        if hasattr(reader, method):
            found[listing.name] = reader()
    return found


def suffixes(method: str) -> set[str]:
    """The extensions that those readers name."""
    return {suffix for reader in readers(method).values() for suffix in reader.suffixes} - {ANY_SUFFIX}


def reader_of(file: InputFile, method: str) -> Any:
    """The reader that the options name, else the first that has the file's extension and recognises it, or None.

    Readers for any extension, such as that of text tables, are asked last.
    """
    offered, wanted = readers(method), (file.options.reader or "").lower()
    if wanted in offered:
        return offered[wanted]
    if wanted and wanted not in installed().names("reader"):
        raise unknown("reader", wanted, installed().names("reader"))
    named = [reader for reader in offered.values() if file.suffix in reader.suffixes]
    general = [reader for reader in offered.values() if ANY_SUFFIX in reader.suffixes]
    return next((one for one in named + general if not hasattr(one, "recognises") or one.recognises(file)), None)
