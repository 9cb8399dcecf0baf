"""Split recordings into actions with few or no labels, and align them in time."""

from importlib import import_module
from typing import Any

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
    "edit",
    "fit",
    "hookimpl",
    "load",
    "segment",
    "segment_together",
    "summary",
    "transitions",
]

_LOADED_ON_USE = {"edit": "segkit.editor.launching"}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'segkit' has no attribute '{name}'")
    return getattr(import_module(_LOADED_ON_USE[name]), name)
