"""A page on which to watch a recording's segments, correct them and save them."""

from pathlib import Path

import numpy as np

from segkit.formats.files import relative_url
from segkit.formats.labels.segment_files import Annotation, segment_records, stated_rate
from segkit.reports.pages import write_page
from segkit.reports.style import COLOURS
from segkit.video.decoding import plays_in_browsers
from segkit.video.rendering import preview, thumbnails


def write_editor(path: Path, annotation: Annotation) -> None:
    """The page finds the video by its relative path or, if browsers cannot play that, holds a small copy."""
    found, media, clock = annotation.segmentation, annotation.media, annotation.segmentation.clock
    middles = ((found.bounds[:-1] + found.bounds[1:]) // 2).tolist()
    pictures = thumbnails(media, middles) if media else [None] * len(middles)
    data = {
        "name": annotation.name,
        "frames": found.frames,
        "fps": clock and clock.fps,
        "edges": None
        if clock is None or clock.edges is None
        else clock.seconds(np.arange(found.frames + 1)).round(6).tolist(),
        "stated": stated_rate(found),
        "colours": COLOURS,
        "segments": [{**s, "picture": picture} for s, picture in zip(segment_records(found), pictures, strict=True)],
    }
    video = None
    if media and plays_in_browsers(media):
        video = relative_url(media, path)
    elif media and clock:
        video = preview(media, found)
    write_page("editor.html", path, data=data, video=video)
