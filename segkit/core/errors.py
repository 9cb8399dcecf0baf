"""Errors meant for the user: each names the input, the problem and the fix."""

from collections.abc import Iterable


class SegkitError(Exception):
    """A failure whose message is all the user needs."""


class InputError(SegkitError, ValueError):
    """A file or array cannot be used as it is."""


class UsageError(SegkitError, ValueError):
    """A name or option is wrong. Raised before any work starts."""


def unknown(what: str, name: object, valid: Iterable[object]) -> UsageError:
    """The error for a name that is not among the valid ones."""
    return UsageError(f"unknown {what} '{name}'. Choose from: {', '.join(map(str, valid))}")


def describe(error: BaseException) -> str:
    """One line for any exception; unexpected ones keep their type."""
    return str(error) if isinstance(error, SegkitError) else f"{type(error).__name__}: {error}"
