"""segkit's own forms for segments: JSON, and a table with a row a segment."""

from dataclasses import asdict
from typing import Any

from segkit.core.segmentation import Segmentation


def segment_records(segmentation: Segmentation) -> list[dict[str, Any]]:
    """One dictionary a segment, without the keys that are not known."""
    return [{key: value for key, value in asdict(s).items() if value is not None} for s in segmentation.segments]
