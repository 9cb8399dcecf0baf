"""Split recordings into actions without labels, and align them in time."""

from segkit.api import fit, segment, segment_together
from segkit.core.clock import Clock
from segkit.core.errors import SegkitError
from segkit.core.recording import Entry, Recording, Series
from segkit.core.segmentation import Segment, Segmentation
from segkit.model import Model, load
from segkit.registry.hooks import hookimpl

__all__ = [
    "Clock",
    "Entry",
    "Model",
    "Recording",
    "SegkitError",
    "Segment",
    "Segmentation",
    "Series",
    "fit",
    "hookimpl",
    "load",
    "segment",
    "segment_together",
]
