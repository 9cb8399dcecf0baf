"""A steady drift, such as a sensor's, is no action: a slope that all segments share is taken out of the signal."""

import numpy as np

from segkit.actions.counting import Evidence
from segkit.actions.cutting import Partitions, Tile
from segkit.actions.rows import row_edges
from segkit.actions.settings import Settings
from segkit.core.arrays import Floats
from segkit.core.pooling import run_means

_ROUNDING = 1e-4  # of a deviation; what is left of a perfect ramp


def without_drift(signal: Floats, settings: Settings) -> Floats | None:
    """The signal less its steady drift since the first frame, or None if it has none."""
    edges = row_edges(signal, len(signal) / settings.rows * 2, settings.jump)
    rows, sizes = run_means(signal, edges), np.diff(edges) * ((len(edges) - 1) / len(signal))
    times, slope, looks = (edges[:-1] + edges[1:] - 1) / 2, np.zeros(signal.shape[1]), []
    for _ in range(3):  # a drift is first cut into many pieces, whose slopes are unsure; then into fewer
        tile = Tile(rows - times[:, None] * slope, sizes)
        looks.append(Evidence.of([tile], settings))
        correction, gain = _shared_slope(tile, times, looks[-1])
        if len(looks) == 1 and gain < looks[0].price / 2:
            return None
        slope += correction
    price = looks[-1].price
    before, after = (look.variance - np.maximum(look.curve - price, 0).sum() for look in (looks[0], looks[-1]))
    if before - after < settings.drift * price:
        return None
    steady = (signal - np.arange(len(signal))[:, None] * slope).astype(np.float32)
    return np.where(np.abs(steady - steady[0]) < _ROUNDING, steady[0], steady)


def _shared_slope(tile: Tile, times: Floats, evidence: Evidence) -> tuple[Floats, float]:
    """The least-squares slope within segments, and what it gains beyond the cuts that it makes needless."""
    partitions = Partitions(tile.gains, evidence.cuts + 1)
    worths = partitions.totals - evidence.price * np.arange(len(partitions.totals))
    options = []
    for count, worth in enumerate(worths, 1):
        cuts = partitions.cuts(count)
        middles = np.add.reduceat(times * tile.sizes, cuts[:-1]) / np.diff(tile.times[cuts])
        within = times - np.repeat(middles, np.diff(cuts))
        moments, spread = (within * tile.sizes) @ tile.rows, within**2 @ tile.sizes + 1e-30
        options.append((moments / spread, float(worth + moments @ moments / spread - worths.max())))
    return max(options, key=lambda option: option[1])
