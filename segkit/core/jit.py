"""The one way that segkit compiles a loop."""

from collections.abc import Callable
from typing import Any, cast

import numba

# Sums may be reordered so that loops vectorise, but infinities and NaN keep their meaning.
_FLAGS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, and cache the machine code on disk."""
    return cast(F, numba.njit(cache=True, **_FLAGS)(function))


def inner[F: Callable[..., Any]](function: F) -> F:
    """The same for a loop that makes no array. Its slices then count no references, which costs as much as the work.

    numba has no public option for this, so a test checks that the private one still takes effect.
    """
    return cast(F, numba.njit(cache=True, _nrt=False, **_FLAGS)(function))
