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
from segkit.label_files import read_all_labels, read_labels
from segkit.model import Model, load
from segkit.registry.hooks import hookimpl
from segkit.summaries import cycles, durations, summary, transitions

__all__ = [
    "Bench",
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
    "check_dataset",
    "clips",
    "cycles",
    "durations",
    "edit",
    "extract",
    "fit",
    "hookimpl",
    "list_datasets",
    "list_plugins",
    "load",
    "read_all_labels",
    "read_labels",
    "save",
    "score",
    "segment",
    "segment_together",
    "summary",
    "transitions",
]

_LOADED_ON_USE = {
    "Bench": "segkit.bench",
    "check_dataset": "segkit.experiments.checking",
    "clips": "segkit.saving",
    "edit": "segkit.editor.launching",
    "extract": "segkit.saving",
    "list_datasets": "segkit.reports.components",
    "list_plugins": "segkit.reports.components",
    "save": "segkit.saving",
    "score": "segkit.experiments.outside",
}


def __getattr__(name: str) -> Any:
    if name == "align":
        return import_module("segkit.align")
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'segkit' has no attribute '{name}'")
    return getattr(import_module(_LOADED_ON_USE[name]), name)
