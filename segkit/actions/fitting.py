"""Fitting the model of actions to one recording or to several, without labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segkit.actions.model import ActionModel
from segkit.actions.observing import MOST_ACTIONS, Observed
from segkit.actions.ordered import from_the_start, ordered_actions, skips
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, renumber
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation

_MOST_SKIPPED = 0.15  # for each change of step


def fit(
    many: Sequence[Floats],
    k: int | None = None,
    detail: float = 1.0,
    shortest: Sequence[int] = (),
    duration: float | None = None,
    settings: Settings | None = None,
) -> tuple[ActionModel, list[Segmentation]]:
    """Find the actions in recordings.

    Args:
        many: Frames x dims features for each recording.
        k: The number of actions. Default: as many as can be told apart, times `detail`.
        detail: See `k`.
        shortest: For each recording, the fewest frames in a segment.
        duration: The frames in a typical segment, if that is known.
        settings: The constants.

    Returns:
        The model, with labels numbered by first appearance, and what it makes of each recording.
    """
    shortest = shortest or [1] * len(many)
    observed = Observed.of(many, settings or Settings(), k, duration)
    search = observed.discovery(min(shortest), duration)
    if k is None and detail != 1:
        k = min(max(1, round(detail * search.k)), MOST_ACTIONS)
    if search.needs_centring(k):
        k, observed = k or search.k, observed.centred()
        search = observed.discovery(min(shortest), duration)
    actions = search.actions(k, finer=detail > 1)
    states = np.arange(len(actions.biases))
    model = ActionModel(observed.observer, actions, states, search.evidence.least_price)
    found = list(map(model.segment, observed.signals, observed.described, shortest, strict=True))
    labels = renumber(np.concatenate([*(one.ids for one in found), states]))[-len(states) :]
    return replace(model, labels=labels), [replace(one, ids=labels[one.ids]) for one in found]


def fit_steps(
    many: Sequence[Floats],
    k: int,
    shortest: Sequence[int] = (),
    duration: float | None = None,
    settings: Settings | None = None,
) -> tuple[ActionModel, list[Segmentation]]:
    """`fit` for `k` steps that come in one order, once or over and over. Labels are numbered in that order."""
    shortest = shortest or [1] * len(many)
    observed = Observed.of(many, settings or Settings(), k, duration)
    look = observed.survey
    if duration is None and look.span < min(map(len, many)) and look.evidence.cuts <= k:
        # Steps that differ only in their movement make a cycle look shorter than it is, and a span must hold one.
        observed = Observed.of(many, look.evidence.settings, k, 2 * look.span / look.evidence.settings.segments_a_span)
    search = observed.discovery(min(shortest), duration)
    if search.needs_centring(None):
        observed = observed.centred()
        search = observed.discovery(min(shortest), duration)
    actions = ordered_actions(search, k)
    if len(search.tiles) > 1 and not search.whole:  # the spans start anywhere, and the recordings at the first step
        actions = from_the_start(actions, [one.tile() for one in observed.described])
    model = ActionModel(observed.observer, actions, np.arange(k), search.evidence.least_price)
    found = list(map(model.segment, observed.signals, observed.described, shortest, strict=True))
    skipped = np.concatenate([skips(k)[one.ids[:-1], one.ids[1:]] for one in found])
    if skipped.sum() > max(k, _MOST_SKIPPED * len(skipped)):
        note("many steps seem to be skipped, so they may not have been found. Label one cycle, and pass that as labels")
    return model, found


def estimate_k(many: Sequence[Floats]) -> int:
    """The number of actions that can be told apart in the recordings."""
    return Observed.of(many, Settings()).discovery().k
