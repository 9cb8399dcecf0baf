"""Training an alignment model from Python."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from segkit.align.models import Model
from segkit.align.tempo import Tempo
from segkit.core.channels import first_channels, in_one_order
from segkit.core.errors import UsageError
from segkit.core.rates import at_one_rate, slowest_rate
from segkit.reading import InputOptions, Source


def fit(sequences: Sequence[Source], seed: int = 0, method: Any = None, **options: Any) -> Model:
    """Learn, without labels, an embedding in which recordings of one action align.

    Args:
        sequences: The recordings, each a path, an array or a DataFrame.
        seed: For the training's random draws.
        method: Default: `Tempo()`. `LAV()` and `TCC()` are in `segkit.align.lav`.
        **options: How to read them, as for `segkit.segment`.

    Returns:
        A model, with `embed(features)` and `save(path)`.
    """
    if isinstance(method, str):
        raise UsageError(f"method takes an object, such as segkit.align.lav.LAV(), and not the name '{method}'")
    loader = InputOptions(**options).loader
    recordings = in_one_order([recording for source in sequences for recording in loader.read_all(source)])
    model = (method or Tempo()).fit([one.series for one in at_one_rate(recordings)], 1, seed)
    encoder = loader.encoding if any(one.is_video for one in recordings) else {}
    return replace(model, encoder=encoder, channels=first_channels(recordings), rate=slowest_rate(recordings))
