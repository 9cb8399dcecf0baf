"""Aligning recordings in time. Each name is imported when it is first used, so that `dtw` does not wait for torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segkit.align.api import find, pair, timing, transfer
    from segkit.align.fitting import fit
    from segkit.align.models import load
    from segkit.align.warping.averaging import barycenter
    from segkit.align.warping.hard import Alignment, dtw
    from segkit.align.warping.soft import global_alignment_kernel, soft_alignment, soft_dtw, soft_dtw_of_cost

_HOMES = {
    "api": ("find", "pair", "timing", "transfer"),
    "fitting": ("fit",),
    "models": ("load",),
    "warping.averaging": ("barycenter",),
    "warping.hard": ("Alignment", "dtw"),
    "warping.soft": ("global_alignment_kernel", "soft_alignment", "soft_dtw", "soft_dtw_of_cost"),
}
__all__ = [
    "Alignment", "barycenter", "dtw", "find", "fit", "global_alignment_kernel", "load", "pair", "soft_alignment",
    "soft_dtw", "soft_dtw_of_cost", "timing", "transfer",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
