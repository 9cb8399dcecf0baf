"""The parameter sets of a sweep."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from segkit.core.errors import UsageError
from segkit.registry.building import Params, coerce

MAX_RUNS = 20_000


def grid(params: Mapping[str, Any], vary: Mapping[str, Sequence[Any]], seeds: int) -> list[Params]:
    """Every combination of the varied values, with `seeds` seeds counting up from the given one."""
    if seeds < 1 or (seeds > 1 and "seed" in vary):
        raise UsageError("--seeds must be at least 1, and cannot go with --vary seed")
    if empty := [key for key, values in vary.items() if not values]:
        raise UsageError(f"{empty[0]} needs at least one value to vary over")
    if (size := seeds * math.prod(map(len, vary.values()))) > MAX_RUNS:
        raise UsageError(f"the sweep has {size:,} runs, past the limit of {MAX_RUNS:,}. Split it")
    first = coerce("seed", int, params.get("seed", 0))
    axes = {**vary, "seed": vary.get("seed", range(first, first + seeds))}
    return [{**params, **dict(zip(axes, values, strict=True))} for values in product(*axes.values())]
