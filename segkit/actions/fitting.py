"""Fitting the model of actions to one recording or to several, without labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.actions.channels import Channels
from segkit.actions.counting import Evidence
from segkit.actions.description import Described, Description
from segkit.actions.discovery import Discovery
from segkit.actions.drift import without_drift
from segkit.actions.model import ActionModel, Observer
from segkit.actions.ordered import from_the_start, ordered_actions, skips
from segkit.actions.rows import spread_out, tiles
from segkit.actions.scale import Survey, survey
from segkit.actions.settings import Settings
from segkit.actions.sharing import needs_centring
from segkit.core.arrays import Floats, renumber
from segkit.core.notes import note
from segkit.core.segmentation import Segmentation

MOST_ACTIONS = 1000
_MOST_TILES = 48  # the actions are learned from this many spans, spread over the recordings
_MOST_SCORES = 40_000_000  # rows x estimated actions, which bounds the memory of decoding
_ACTIONS_A_SPAN = 32
_MOST_SKIPPED = 0.15  # for each change of step


@dataclass(frozen=True, eq=False)
class Observed:
    """Recordings, and the observer that was fitted to them.

    Attributes:
        observer: From features to rows.
        signals: Of each recording.
        described: Its rows.
        survey: Of a recording of middling length, which gave the time scale.
    """

    observer: Observer
    signals: list[Floats]
    described: list[Described]
    survey: Survey

    @classmethod
    def of(
        cls, many: Sequence[Floats], settings: Settings, k: int | None = None, duration: float | None = None
    ) -> "Observed":
        """Fit an observer, at a time scale that has room for `k` actions, or suits segments of `duration` frames."""
        if len(many) > 1:
            settings = replace(settings, level_shrinkage=settings.shared_shrinkage)
        channels = Channels.fit(many, settings)
        signals = [channels.apply(features) for features in many]
        by_length = np.argsort([len(signal) for signal in signals], kind="stable")
        longest = max(
            8.0, settings.segments_a_span * duration if duration else sum(map(len, many)) * _ACTIONS_A_SPAN / (k or 1)
        )
        # Of several recordings three of middling length vote, so that one odd excerpt does not set the scale of all.
        voters = by_length[max(0, len(many) // 2 - 1) :][:3]
        looks = [
            (len(signals[i]), *_surveyed(signals[i], channels.axes, settings, longest, duration is None))
            for i in voters
        ]
        _, look, drifts = sorted(looks, key=lambda one: one[1].span / one[0])[len(looks) // 2]
        if drifts:
            signals = [signal if (steady := without_drift(signal, settings)) is None else steady for signal in signals]
        if len(many) == 1 and look.span == len(signals[0]):
            description, described = look.description, [look.described]
        else:
            description, described = Description.fit(signals, channels.axes, look.span, settings)
        return cls(Observer(channels, drifts, description, False, settings), signals, described, look)

    def centred(self) -> "Observed":
        """The same without each recording's mean row."""
        observer = replace(self.observer, centred=True)
        return replace(self, observer=observer, described=[one.centred() for one in self.described])

    def discovery(self, shortest: int = 1, duration: float | None = None) -> Discovery:
        """The search for actions in these recordings. Both lengths are in frames."""
        observer, look, several = self.observer, self.survey, len(self.described) > 1
        whole = several and any(len(signal) == look.span for signal in self.signals)
        if look.described is self.described[0]:
            chosen, evidence = [look.tile], look.evidence
        else:
            rows = len(look.tile) * (3 if whole else 1)  # a recording stays in one tile, unless it is far the longest
            places = [(one, part) for one in self.described for part in tiles(len(one.rows), rows)]
            chosen = [places[i][0].tile(places[i][1]) for i in spread_out(len(places), _MOST_TILES)]
            evidence = Evidence.of(chosen, observer.settings, observer.description.smoothness)
        most = min(MOST_ACTIONS, _MOST_SCORES // max(len(one.rows) for one in self.described))
        alike = len(chosen) > 1 and (whole or look.cyclic)
        expected = look.span / duration if duration else None
        return Discovery(
            chosen,
            evidence,
            alike,
            whole,
            observer.in_rows(shortest),
            observer.description.blur,
            max(2, most),
            expected,
        )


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
    if (
        search.whole
        and (k or not search.all_actions_match)
        and needs_centring(search.tiles, observed.observer.settings)
    ):
        k, observed = k or search.k, observed.centred()
        search = observed.discovery(min(shortest), duration)
    actions = search.actions(k, finer=detail > 1)
    states = np.arange(len(actions.biases))
    model = ActionModel(observed.observer, actions, states, search.evidence.margin * search.evidence.chance)
    found = list(map(model.segment, observed.signals, observed.described, shortest))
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
    if search.whole and not search.all_actions_match and needs_centring(search.tiles, observed.observer.settings):
        observed = observed.centred()
        search = observed.discovery(min(shortest), duration)
    actions = ordered_actions(search, k)
    if len(search.tiles) > 1 and not search.whole:  # the spans start anywhere, and the recordings at the first step
        actions = from_the_start(actions, [one.tile() for one in observed.described])
    model = ActionModel(observed.observer, actions, np.arange(k), search.evidence.margin * search.evidence.chance)
    found = list(map(model.segment, observed.signals, observed.described, shortest))
    skipped = np.concatenate([skips(k)[one.ids[:-1], one.ids[1:]] for one in found])
    if skipped.sum() > max(k, _MOST_SKIPPED * len(skipped)):
        note("many steps seem to be skipped, so they may not have been found. Label one cycle, and pass that as labels")
    return model, found


def estimate_k(many: Sequence[Floats]) -> int:
    """The number of actions that can be told apart in the recordings."""
    return Observed.of(many, Settings()).discovery().k


def _surveyed(signal: Floats, axes: Floats, settings: Settings, longest: float, zoom: bool) -> tuple[Survey, bool]:
    """The survey of a signal, and whether it has a drift. Very many steps upwards look like one until seen closely."""
    plain, steady = survey(signal, axes, settings, longest, zoom), without_drift(signal, settings)
    if steady is None:
        return plain, False
    look = survey(steady, axes, settings, longest, zoom)
    has_steps = plain.span < len(signal) and plain.shows_plateaus
    is_staircase = has_steps and plain.evidence.clarity > 1.5 * look.evidence.clarity
    return (plain, False) if is_staircase else (look, True)
