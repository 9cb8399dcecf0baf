"""ELAN's .eaf files."""

import mimetypes
from functools import partial
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from segkit.core.errors import InputError
from segkit.core.gaps import interpolated
from segkit.formats.files import relative_url
from segkit.formats.input_file import InputFile
from segkit.formats.labels.segment_files import Annotation
from segkit.formats.labels.spans import Labels
from segkit.formats.labels.timed import MARKS, from_timed, in_milliseconds

TIER = "actions"


def write_elan(path: Path, annotation: Annotation) -> None:
    from pympi import Eaf

    spans, marks = in_milliseconds(annotation)
    document = Eaf(author="segkit")
    document.rename_tier("default", TIER)
    document.add_property(MARKS, marks)
    if (media := annotation.media) and media.is_file():
        relative = relative_url(media, path)
        document.add_linked_file(media.absolute().as_uri(), relative, mimetypes.guess_type(media)[0] or "video/*")
    for span in spans:
        document.add_annotation(TIER, *span)
    document.to_file(str(path))


class Elan:
    """ELAN's .eaf: the chosen tier, else the one called `actions`, else the only one with annotations."""

    suffixes = (".eaf",)

    def read_labels(self, file: InputFile) -> list[Labels]:
        document = ElementTree.parse(file.path).getroot()
        tiers = {tier.attrib["TIER_ID"]: tier for tier in document.iterfind("TIER") if len(tier)}
        named = [name for name in tiers if name.casefold() == (file.options.tier or TIER).casefold()]
        chosen = named if named or file.options.tier else list(tiers)
        if len(chosen) != 1:
            listed = ", ".join(map(repr, tiers)) or "none"
            raise InputError(f"{file.path}: the tiers with annotations are {listed}. Choose one with --tier")

        media = document.find("HEADER/MEDIA_DESCRIPTOR")
        origin = 0 if media is None else int(media.get("TIME_ORIGIN", 0))  # the media's time at ELAN's time 0
        times, spans = _annotation_times(document), []
        for annotation in tiers[chosen[0]].iterfind("ANNOTATION/*"):
            if text := (annotation.findtext("ANNOTATION_VALUE") or "").strip():
                start, end = times[annotation.attrib["ANNOTATION_ID"]]
                spans.append(((start + origin) / 1000, (end + origin) / 1000, text))
        marks = document.findtext(f"HEADER/PROPERTY[@NAME='{MARKS}']")
        return [Labels(partial(from_timed, file.path, spans, marks))]


def _annotation_times(document: ElementTree.Element) -> dict[str, tuple[float, float]]:
    """Each annotation's start and end in milliseconds. What has no time of its own is spread evenly."""
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iterfind("TIME_ORDER/TIME_SLOT")}
    times: dict[str, tuple[float, float]] = {}
    children: dict[str, list[list[str]]] = {}
    for tier in document.iterfind("TIER"):
        aligned = [annotation.attrib for annotation in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")]
        own = list(dict.fromkeys(one[edge] for one in aligned for edge in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")))
        values = np.array([slots.get(slot) or "nan" for slot in own], float)
        at = dict(
            zip(own, interpolated(values, ~np.isnan(values)) if np.isfinite(values).any() else values, strict=True)
        )
        times |= {one["ANNOTATION_ID"]: (at[one["TIME_SLOT_REF1"]], at[one["TIME_SLOT_REF2"]]) for one in aligned}
        siblings: dict[str, list[str]] = {}
        for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            siblings.setdefault(annotation.attrib["ANNOTATION_REF"], []).append(annotation.attrib["ANNOTATION_ID"])
        for parent, group in siblings.items():
            children.setdefault(parent, []).append(group)
    placed = list(times)
    for parent in placed:  # the list grows, so children's children are reached too
        for group in children.pop(parent, []):
            edges = np.linspace(*times[parent], len(group) + 1)
            times |= dict(zip(group, pairwise(edges), strict=True))
            placed += group
    return times
