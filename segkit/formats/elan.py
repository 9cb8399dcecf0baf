"""ELAN's .eaf files."""

import mimetypes
from pathlib import Path

from segkit.core.errors import InputError
from segkit.core.segmentation import Segmentation
from segkit.formats.files import reading, relative_url
from segkit.formats.segment_files import Annotation
from segkit.formats.spans import Target
from segkit.formats.timed import MARKS, from_timed, in_milliseconds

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


def read_elan(path: Path, target: Target) -> Segmentation:
    """The only tier with annotations, or the one called `actions`."""
    from pympi import Eaf

    with reading(path, "an ELAN file"):
        document = Eaf(str(path), suppress_version_warning=True)
        tiers = [name for name in document.get_tier_names() if document.get_annotation_data_for_tier(name)]
        chosen = [name for name in tiers if name.casefold() == TIER] or tiers
        if len(chosen) != 1:
            raise InputError(f"{path}: {len(tiers)} tiers have annotations ({', '.join(tiers)}). Name one '{TIER}'")
        spans = [
            (a / 1000, b / 1000, text) for a, b, text, *_ in document.get_annotation_data_for_tier(chosen[0]) if text
        ]
        return from_timed(path, spans, dict(document.get_properties()).get(MARKS), target)
