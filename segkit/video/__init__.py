"""From videos to features, and from results back to videos."""

from importlib import import_module
from typing import Any

from segkit.core.errors import SegkitError


def extra(module: str) -> Any:
    """A module that comes with the extra `video`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise SegkitError(f'videos need {module}. In your copy of segkit, run: pip install ".[video]"') from error
