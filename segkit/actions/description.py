"""What each moment looks like: its level, energy and shape, weighed by how well each tells segments apart."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segkit.actions.counting import Evidence
from segkit.actions.cutting import Tile
from segkit.actions.metric import Metric
from segkit.actions.movement import Kernels, octaves
from segkit.actions.rows import row_edges, spread_out, tiles
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats, Ints
from segkit.core.pooling import run_means

_MOST_TILES = 12
_NEGLIGIBLE = 0.02


@dataclass(frozen=True, eq=False)
class Described:
    """A recording as rows. Row i stands for the frames from `edges[i]` to `edges[i + 1]`."""

    rows: Floats
    edges: Ints

    @cached_property
    def sizes(self) -> Floats:
        """Each row's length, relative to the mean."""
        return np.diff(self.edges) * (len(self.rows) / self.edges[-1])

    def centred(self) -> Described:
        """The recording without its mean row."""
        return Described(self.rows - self.rows.mean(axis=0), self.edges)

    def tile(self, rows: slice = slice(None)) -> Tile:
        """Those rows, ready to be cut."""
        return Tile(self.rows[rows], self.sizes[rows])


@dataclass(frozen=True, eq=False)
class Pooling:
    """From a signal to rows of three kinds, each in its own units.

    Attributes:
        frames_per_row: The mean length of a row.
        axes: Channels x components: those on which movement is measured.
        kernels: The filters that describe shape. They also give the number of octaves.
        squash: The factor on the level before asinh compresses it.
        jump: See `row_edges`.
        energy_floor: For each octave and component, what is added to its energy before the logarithm.
        smoothing: How often energy and shape are smoothed with the weights 1, 2, 1.
    """

    frames_per_row: float
    axes: Floats
    kernels: Kernels
    squash: float
    jump: float
    energy_floor: Floats
    smoothing: int

    def pool(self, signal: Floats, kinds: Collection[str]) -> tuple[Ints, dict[str, Floats]]:
        """The rows' edges, and the rows of those kinds, with energy not yet compressed or smoothed."""
        edges = row_edges(signal, self.frames_per_row, self.jump)
        rows, columns = len(edges) - 1, {kind: list[Floats]() for kind in kinds}
        if "level" in kinds:
            columns["level"].append(np.arcsinh(run_means(signal, edges) * np.float32(self.squash)))
        if set(kinds) != {"level"}:
            for index, octave in enumerate(octaves(signal @ self.axes, len(self.kernels.weights))):
                if "energy" in kinds:
                    columns["energy"].append(octave.energy(rows))
                if "shape" in kinds:
                    columns["shape"].append(self.kernels.shapes(index, octave, rows))
        return edges, {kind: np.hstack(parts) for kind, parts in columns.items()}

    def finish(self, kind: str, rows: Floats) -> Floats:
        """Pooled rows as the metric takes them."""
        if kind == "energy":
            rows = np.log(rows + self.energy_floor)
        for _ in range(0 if kind == "level" else self.smoothing):
            padded = np.vstack([rows[:1], rows, rows[-1:]])
            rows = (padded[:-2] + padded[2:] + 2 * rows) / 4
        return rows


@dataclass(frozen=True, eq=False)
class Description:
    """The fitted transform from a signal to rows.

    Attributes:
        pooling: Gives rows of each kind.
        metrics: For each kind that has any weight, its metric.
        smoothness: Of the rows' noise, as `Evidence` defines it.
        blur: The rows over which a sudden change is spread, as movement is measured over a window.
    """

    pooling: Pooling
    metrics: dict[str, Metric]
    smoothness: float
    blur: float

    @classmethod
    def fit(
        cls, signals: Sequence[Floats], axes: Floats, span: float, settings: Settings
    ) -> tuple[Description, list[Described]]:
        """Learn the description from some recordings.

        Args:
            signals: Frames x channels for each recording.
            axes: The channels' principal axes.
            span: The frames in a tile, which should hold a handful to a few dozen segments.
            settings: The constants.

        Returns:
            The description, and the recordings described by it.
        """
        tile_rows = round(min(span, settings.rows))
        pooling = _pooling(signals, axes, span, settings)
        edges, raw = zip(*(pooling.pool(signal, settings.kinds) for signal in signals), strict=True)
        if "energy" in settings.kinds:
            usual = np.mean([one["energy"].mean(axis=0) for one in raw], axis=0)
            pooling = replace(pooling, energy_floor=usual / 10 + np.float32(1e-6))
        places = [(i, rows) for i, one in enumerate(edges) for rows in tiles(len(one) - 1, tile_rows)]
        places = [places[i] for i in spread_out(len(places), _MOST_TILES)]

        metrics, embedded, evidence, smoothness = {}, {}, {}, {}
        for kind in settings.kinds:
            rows = [pooling.finish(kind, one.pop(kind)) for one in raw]
            metrics[kind], smoothness[kind] = _metric(kind, [rows[i][part] for i, part in places], tile_rows, settings)
            embedded[kind] = [Described(metrics[kind].apply(one), e) for one, e in zip(rows, edges, strict=True)]
            evidence[kind] = Evidence.of([embedded[kind][i].tile(part) for i, part in places], settings, coarse=True)

        shares = _shares(evidence, settings)
        weights = {
            kind: (share / evidence[kind].chance / evidence[kind].margin) ** 0.5 for kind, share in shares.items()
        }
        described = [
            Described(np.hstack([embedded[kind][i].rows * np.float32(w) for kind, w in weights.items()]), edges[i])
            for i in range(len(signals))
        ]
        # Energy and shape are smooth because they were smoothed, which says nothing about the recording.
        smooth = 1 + shares.get("level", 0) * (smoothness.get("level", 1) - 1)
        blur = (1 - shares.get("level", 0)) * (settings.support + 2 * settings.smoothing) * tile_rows
        return cls(
            pooling, {kind: replace(metrics[kind], weight=w) for kind, w in weights.items()}, smooth, blur
        ), described

    def reweighed(self, factors: Sequence[float], many: Sequence[Described]) -> tuple[Description, list[Described]]:
        """The description, and recordings that it described, with the weight of each kind times its factor."""
        metrics = {
            kind: replace(metric, weight=metric.weight * factor)
            for (kind, metric), factor in zip(self.metrics.items(), factors, strict=True)
        }
        by_column = np.repeat(np.array(factors, np.float32), self.widths)
        return replace(self, metrics=metrics), [Described(one.rows * by_column, one.edges) for one in many]

    @property
    def widths(self) -> list[int]:
        """The columns of each kind."""
        return [len(metric.centre) for metric in self.metrics.values()]

    def describe(self, signal: Floats) -> Described:
        """A recording's signal as rows."""
        edges, raw = self.pooling.pool(signal, self.metrics)
        parts = [metric.apply(self.pooling.finish(kind, raw[kind])) for kind, metric in self.metrics.items()]
        return Described(np.hstack(parts), edges)


def _pooling(signals: Sequence[Floats], axes: Floats, span: float, settings: Settings) -> Pooling:
    count = 1 + int(np.log2(max(1, settings.support * span / settings.taps)))
    sample = [list(octaves(signals[i] @ axes, count)) for i in spread_out(len(signals), _MOST_TILES)]
    squash = settings.squash * min(1, len(axes) / settings.squash_channels)
    smoothing = round(2 * (settings.smoothing * min(span, settings.rows)) ** 2)
    frames_per_row = max(1.0, span / settings.rows)
    kernels = Kernels.fit(sample, settings)
    return Pooling(frames_per_row, axes, kernels, squash, settings.jump, np.zeros(0, np.float32), smoothing)


def _metric(kind: str, many: Sequence[Floats], tile_rows: int, settings: Settings) -> tuple[Metric, float]:
    lag = settings.in_rows(settings.lag, tile_rows)
    if kind == "level":  # it is not smoothed, so that steps stay sharp; but its noise is judged on short means
        width = settings.in_rows(settings.lag / 2, tile_rows)
        return Metric.fit(many, lag, width, settings.level_shrinkage, False, settings.taming)
    return Metric.fit(many, lag, 1, settings.movement_shrinkage, True, settings.taming)


def _shares(evidence: dict[str, Evidence], settings: Settings) -> dict[str, float]:
    """Each kind's share of the weight, by how far its cuts exceed chance. Kinds with next to none are left out."""
    ratios = np.array([one.ratios for one in evidence.values()])
    surplus = np.maximum(ratios - settings.evidence_from, 0).sum(axis=1) + ratios[:, 0] / 1000
    surplus += settings.evidence_floor
    shares = (surplus / surplus.max()) ** settings.evidence_power
    shares *= np.array([one.dimensions for one in evidence.values()]) ** settings.dimension_power
    shares /= shares.sum()
    return {kind: float(share) for kind, share in zip(evidence, shares, strict=True) if share > _NEGLIGIBLE}
