"""Split recordings into actions with few or no labels, and align them in time."""

from segkit.api import fit, segment, segment_together
from segkit.core.clock import Clock
from segkit.core.errors import SegkitError
from segkit.core.posture import Track
from segkit.core.recording import Entry, Recording, Series
from segkit.core.segmentation import Segment, Segmentation
from segkit.formats.input_file import InputFile
from segkit.model import Model, load
from segkit.registry.hooks import hookimpl
from segkit.summaries import cycles, durations, summary, transitions

__all__ = [
    "Clock",
    "Entry",
    "InputFile",
    "Model",
    "Recording",
    "SegkitError",
    "Segment",
    "Segmentation",
    "Series",
    "Track",
    "cycles",
    "durations",
    "fit",
    "hookimpl",
    "load",
    "segment",
    "segment_together",
    "summary",
    "transitions",
]
