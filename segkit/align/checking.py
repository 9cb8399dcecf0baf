"""What is checked of a model that has just been trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segkit.align.chance import BY_CHANCE
from segkit.align.models import Model
from segkit.align.pairs import Matching
from segkit.align.rows import Rows
from segkit.core.errors import InputError
from segkit.core.notes import COLLAPSED, note
from segkit.core.recording import Recording, Series

_CHECKED = 16
_LEAST_SPREAD = 0.01
_LEAST_MATCHING = 0.85  # of the pairs of its own recordings


def checked(model: Model, many: Sequence[Series]) -> Model:
    """The model, with whether it `tells_apart`, and a note if it maps all of a recording to much the same point."""
    some = [
        Rows(Recording("", series), series.features, np.arange(len(series) + 1), None, model)
        for series in many[:: -(-len(many) // _CHECKED)]
    ]
    embeddings = [rows.aligned for rows in some]
    if not all(np.isfinite(embedding).all() for embedding in embeddings):
        raise InputError("training diverged. Lower the learning rate")
    spread = np.mean([one.var(axis=0).sum() / (np.square(one).sum(axis=1).mean() + 1e-30) for one in embeddings])
    if spread < _LEAST_SPREAD:
        note(f"{COLLAPSED}: {spread:.2%} of it varies within a recording. Do not align with it")
        return model
    matches = np.array([Matching(model).pair_rows(rows, some[i - 1]).match for i, rows in enumerate(some)])
    if np.mean(matches >= BY_CHANCE) >= _LEAST_MATCHING:
        return model
    note("many of the training recordings match each other no better than by chance, so the model will refuse none")
    return replace(model, tells_apart=False)
