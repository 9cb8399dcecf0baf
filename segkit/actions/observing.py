"""Fitting an observer to recordings that have no labels, at their own time scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segkit.actions.channels import Channels
from segkit.actions.counting import Evidence
from segkit.actions.description import Described, Description
from segkit.actions.discovery import Discovery
from segkit.actions.drift import without_drift
from segkit.actions.model import Observer
from segkit.actions.rows import spread_out, tiles
from segkit.actions.scale import Survey, survey
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats

MOST_ACTIONS = 1000
_MOST_TILES = 48  # the actions are learned from this many spans, spread over the recordings
_MOST_SCORES = 40_000_000  # rows x estimated actions, which bounds the memory of decoding
_ACTIONS_A_SPAN = 32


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
    ) -> Observed:
        """Fit an observer, at a time scale that has room for `k` actions, or suits segments of `duration` frames."""
        if len(many) > 1:
            settings = replace(settings, level_shrinkage=settings.shared_shrinkage)
        channels = Channels.fit(many, settings)
        signals = [channels.apply(features) for features in many]
        by_length = np.argsort([len(signal) for signal in signals], kind="stable")
        room = sum(map(len, many)) * _ACTIONS_A_SPAN / (k or 1)
        longest = max(8.0, settings.segments_a_span * duration if duration else room)
        # Of several recordings three of middling length vote, so that one odd excerpt does not set the scale of all.
        voters = [signals[i] for i in by_length[max(0, len(many) // 2 - 1) :][:3]]
        looks = [_surveyed(signal, channels.axes, settings, longest, zoom=duration is None) for signal in voters]
        shares = [look.span / len(signal) for (look, _), signal in zip(looks, voters, strict=True)]
        look, drifts = looks[np.argsort(shares, kind="stable")[len(looks) // 2]]
        if drifts:
            signals = [signal if (steady := without_drift(signal, settings)) is None else steady for signal in signals]
        if len(many) == 1 and look.span == len(signals[0]):
            description, described = look.description, [look.described]
        else:
            description, described = Description.fit(signals, channels.axes, look.span, settings)
        return cls(Observer(channels, drifts, description, False, settings), signals, described, look)

    def centred(self) -> Observed:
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
        most = max(2, min(MOST_ACTIONS, _MOST_SCORES // max(len(one.rows) for one in self.described)))
        alike, blur = len(chosen) > 1 and (whole or look.cyclic), observer.description.blur
        expected = look.span / duration if duration else None
        return Discovery(chosen, evidence, alike, whole, observer.in_rows(shortest), blur, most, expected)


def _surveyed(signal: Floats, axes: Floats, settings: Settings, longest: float, zoom: bool) -> tuple[Survey, bool]:
    """The survey of a signal, and whether it has a drift. Very many steps upwards look like one until seen closely."""
    plain, steady = survey(signal, axes, settings, longest, zoom), without_drift(signal, settings)
    if steady is None:
        return plain, False
    look = survey(steady, axes, settings, longest, zoom)
    has_steps = plain.span < len(signal) and plain.shows_plateaus
    is_staircase = has_steps and plain.evidence.clarity > 1.5 * look.evidence.clarity
    return (plain, False) if is_staircase else (look, True)
