"""The time scale of a recording: the *span* of frames that holds a handful to a few dozen of its segments.

That is the whole recording, unless it repeats itself, or a closer look shows plateaus that the whole one does not.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segkit.actions.counting import Evidence
from segkit.actions.cutting import Partitions, Tile
from segkit.actions.description import Described, Description
from segkit.actions.metric import Whitening
from segkit.actions.rows import even_means, spread_out, squared_norms, tiles
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats

_ROWS = 2048
_PROBES = 128
_PARTS = np.array([4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 28, 34, 40, 48, 58, 70, 84, 100, 128])


@dataclass(frozen=True, eq=False)
class Survey:
    """A look at one span of a recording.

    Attributes:
        span: Its length in frames.
        description: Fitted to it.
        described: Its rows.
        tile: The same, ready to be cut.
        evidence: For cuts in it.
        cyclic: Whether the recording's spans are repeats of each other, more than runs of clear plateaus.
    """

    span: float
    description: Description
    described: Described
    tile: Tile
    evidence: Evidence
    cyclic: bool = False

    @classmethod
    def of(cls, signal: Floats, axes: Floats, span: float, settings: Settings) -> Survey:
        """Of the stretch of that many frames that varies as much as most do."""
        parts = tiles(len(signal), round(span))
        parts = [parts[i] for i in spread_out(len(parts), 15)]
        variances = [signal[part][:: 1 + round(span) // 256].var(axis=0).sum() for part in parts]
        excerpt = signal[parts[np.argsort(variances)[len(parts) // 2]]]
        description, (described,) = Description.fit([excerpt], axes, len(excerpt), settings)
        tile = described.tile()
        return cls(len(excerpt), description, described, tile, Evidence.of([tile], settings, description.smoothness))

    @property
    def shows_plateaus(self) -> bool:
        """Whether the cuts are clear and abrupt, and few enough for all to be seen."""
        evidence, settings = self.evidence, self.evidence.settings
        is_clear = evidence.clarity > settings.plateau_clarity and evidence.cuts < settings.chance_cuts
        return is_clear and self.abruptness > settings.abruptness

    @cached_property
    def abruptness(self) -> float:
        """The share of their step that nine in ten cuts take within three rows, give or take the noise."""
        if self.evidence.cuts == 0 or len(self.tile) < 3:
            return 0.0
        tile, count = self.tile, self.evidence.cuts + 1
        edges = Partitions(tile.gains, count).cuts(count)
        steps = np.diff(np.diff(tile.sums[edges], axis=0) / np.diff(tile.times[edges])[:, None], axis=0)
        jumps = tile.rows[np.minimum(edges[1:-1] + 1, len(tile) - 1)] - tile.rows[np.maximum(edges[1:-1] - 2, 0)]
        lengths = np.sqrt(squared_norms(steps)) + 1e-30
        along = steps / lengths[:, None]
        noise = np.median(np.abs(np.diff(tile.rows @ along.T, 2, axis=0)), axis=0)
        return float(np.quantile(((jumps * along).sum(axis=1) + noise) / lengths, 0.1))


def survey(signal: Floats, axes: Floats, settings: Settings, longest: float = np.inf, zoom: bool = True) -> Survey:
    """The survey at the recording's own time scale.

    Args:
        signal: Frames x channels.
        axes: The channels' principal axes.
        settings: The constants.
        longest: The longest span to consider.
        zoom: Whether to consider any shorter one.
    """
    repeats_after = cycle(signal @ axes, settings)
    span = min(len(signal), longest, repeats_after if repeats_after and zoom else np.inf)
    best = Survey.of(signal, axes, span, settings)
    while zoom and (span := span / settings.zoom) >= settings.shortest_span:
        if best.evidence.clarity > settings.clean and best.shows_plateaus:
            break
        closer = Survey.of(signal, axes, span, settings)
        surplus = settings.plateau_advantage * (best.evidence.ratios[0] - 1)
        needed = np.clip(surplus, settings.plateau_clarity, 10 * settings.plateau_clarity)
        if closer.evidence.cuts >= settings.plateau_cuts and closer.evidence.clarity > needed:
            best = closer if closer.abruptness > settings.abruptness else best
    return replace(best, cyclic=repeats_after is not None and not best.shows_plateaus)


def cycle(signal: Floats, settings: Settings) -> float | None:
    """The frames after which a recording has little new to show, if it repeats itself at least four times.

    A moment *recurs* in a part of the recording if something there is much nearer to it than anything is to its mirror
    image, which is as near as chance alone would bring it. The cycle is the shortest part in which moments still recur
    about as well as in a quarter of the recording. One that is too short is a rhythm, and no cycle.
    """
    if len(signal) < 4 * settings.shortest_cycle:
        return None
    rows = even_means(signal, min(_ROWS, len(signal) // 4))
    rows -= rows.mean(axis=0)
    rows = Whitening.fit(rows, 1.0).apply(rows)
    lengths, probes = squared_norms(rows), spread_out(len(rows), _PROBES)
    products = 2 * rows[probes] @ rows.T
    to_probes, to_mirrors = lengths - products, lengths + products
    parts = _PARTS[len(rows) // 8 >= _PARTS]

    def recurrence(count: int) -> float:
        starts = np.arange(count) * len(rows) // count
        nearer = np.minimum.reduceat(to_mirrors, starts, axis=1) - np.minimum.reduceat(to_probes, starts, axis=1)
        elsewhere = np.searchsorted(starts, probes, "right")[:, None] - 1 != np.arange(count)
        return float(nearer[elsewhere].mean() / (lengths.mean() + 1e-30))

    if (best := recurrence(parts[0])) > settings.recurrence:
        shares = np.array([recurrence(count) for count in parts]) / best
        if shares[-1] < 0.75:  # else the cycle is shorter than the shortest part
            frames = len(signal) / parts[np.argmax(shares < settings.cycle_share) - 1]
            return float(frames) if frames >= settings.shortest_cycle else None
    # With very many cycles a row is too long to show one, so the start of each quarter is looked at in the same way.
    quarters = [signal[part][: len(signal) // 64] for part in tiles(len(signal), len(signal) // 4)]
    return cycle(np.concatenate(quarters), settings) if len(signal) > 16 * _ROWS else None
