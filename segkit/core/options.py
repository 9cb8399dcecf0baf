"""Field types and helpers for the dataclass fields that are a component's options."""

import math
from collections.abc import Callable
from dataclasses import field
from typing import Annotated, Any

from annotated_types import Ge, Gt, Le, Lt

Count = Annotated[int, Ge(1)]
Positive = Annotated[float, Gt(0), Lt(math.inf)]
NonNegative = Annotated[float, Ge(0), Lt(math.inf)]
Share = Annotated[float, Ge(0), Le(1)]


def headline(default: Any) -> Any:
    """An option that runs record under its bare name, `window` rather than `temporal.window`."""
    return field(default=default, metadata={"headline": True})


def part(kind: str, names: str | tuple[str, ...], build: Callable[[], Any]) -> Any:
    """A headline option that holds other components: instances in Python, `names` of that `kind` in a run."""
    return field(default_factory=build, metadata={"headline": True, "kind": kind, "names": names})
